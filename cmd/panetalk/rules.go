package main

import (
	"github.com/spf13/cobra"

	"panetalk/internal/render"
	"panetalk/internal/textutil"
)

func rulesCommand() *cobra.Command {
	check := hubCommand("check", "Check that the rules file is valid", cobra.NoArgs, func(c call) error {
		path, exists, err := c.hub.CheckRules()
		return c.report(map[string]any{"ok": true, "file": path, "exists": exists}, err, func() string {
			if !exists {
				return "ok: there is no " + textutil.Escape(path) + ", so the defaults apply"
			}
			return "ok: " + textutil.Escape(path)
		})
	})
	explain := hubCommand("explain FROM TO", "Show whether FROM may write to TO, and which rule decides", cobra.ExactArgs(2), func(c call) error {
		explanation, err := c.hub.Caller().Explain(c.args[0], c.args[1])
		return c.report(explanation, err, func() string { return render.Explanation(explanation) })
	})
	explain.ValidArgsFunction = completeAgents(2)
	return parentCommand("rules", "Check the rules, and see how they apply", check, explain)
}

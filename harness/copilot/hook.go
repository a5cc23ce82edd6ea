package copilot

import (
	"io"
	"os"
	"strings"
	"time"

	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/mail"
	"panetalk/hub/plugin"
	"panetalk/internal/install/setup"
)

const (
	// takenWithin is how long a prompt waits for the extension to take the mail, sentWithin for it
	// to send that on, and passedOnWithin for it to reach Copilot.
	takenWithin    = 2 * time.Second
	sentWithin     = 2 * time.Second
	passedOnWithin = 400 * time.Millisecond
)

func hookFile(env setup.Env) []byte {
	type object = map[string]any
	command := object{"type": "command", "command": env.Hook("hook copilot")}
	return []byte(setup.JSON(object{"version": 1, "hooks": object{"UserPromptSubmit": []object{{"hooks": []object{command}}}}}) + "\n")
}

// Hook delays the prompt that begins a turn, if mail is waiting, while the extension adds that mail. Copilot does not wait for
// an extension's event handlers, so the mail would otherwise miss the first model call, and cost another. It prints nothing.
func Hook(_ []string, in *os.File, out, _ io.Writer) int {
	hook.Run(in, out, func(h *hub.Hub, e hook.Event) any {
		c := plugin.Reopen(h, "copilot", e.Session)
		if c == nil || strings.HasPrefix(e.Prompt, "[panetalk") {
			return nil
		}
		// In this order, since the extension may take the mail and turn busy at any moment.
		agent, _ := c.Agent()
		waits := func() bool { return mail.Urgency(c.Identity()) != "" }
		due := agent.State == hub.Idle && waits()
		taken, _, _ := c.InFlight()
		if !due && len(taken) == 0 {
			return nil
		}
		if len(taken) == 0 {
			clock.Await(takenWithin, func() bool {
				taken, _, _ = c.InFlight()
				return len(taken) > 0 || !waits()
			})
		}
		// Mail counts as taken before the hub has synced it to disk and answered. The extension turns busy once it has sent it.
		if agent.State == hub.Idle {
			clock.Await(sentWithin, func() bool {
				agent, _ = c.Agent()
				return agent.State != hub.Idle
			})
		}
		time.Sleep(passedOnWithin)
		return nil
	})
	return 0
}

package render

import (
	"fmt"
	"path/filepath"
	"time"

	"panetalk/hub"
)

// Age returns the time since a moment in its largest unit, such as "12m", or "" for the zero time.
func Age(since time.Time) string {
	const day = 24 * time.Hour
	switch age := time.Since(since); {
	case since.IsZero():
		return ""
	case age < time.Minute:
		return "<1m"
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/day)
	}
}

// Checkout tells one checkout of a project from another: by its branch, or with none by its folder.
func Checkout(agent hub.Agent) string {
	if agent.Branch == "" && agent.Project != "" && agent.Cwd != "" {
		return filepath.Base(agent.Cwd) + "/"
	}
	return agent.Branch
}

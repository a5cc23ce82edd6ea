package plugins

import (
	"os"

	"panetalk/internal/install/setup"
)

// RunsUnasked reports whether a harness's settings approve a tool only because they approve panetalk's whole server,
// as the first release's installer had them do. Nobody has then agreed to that tool.
func RunsUnasked(harness, tool string) bool {
	for _, plugin := range All() {
		if host := plugin.Setup(); plugin.Harness == harness && host.ApprovesWithServer != nil {
			return host.ApprovesWithServer(setup.Env{Home: os.Getenv("HOME")}, tool)
		}
	}
	return false
}

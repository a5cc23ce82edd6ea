package bridge

import (
	"embed"

	"panetalk/internal/install/setup"
)

//go:embed client/*.ts
var client embed.FS

// Files returns the [setup.Integration.Files] that put the scripts in a harness's embedded folder beside the binaries, with the client.
// In the repository the scripts import the client where it lies.
func Files(harness string, scripts embed.FS, folder string) func(setup.Env) []setup.Edit {
	return func(env setup.Env) []setup.Edit {
		return append(setup.Tree(env.Libexec(harness, "client"), client, "client", `"@PANETALK@"`, setup.JSON(env.Panetalk())),
			setup.Tree(env.Libexec(harness), scripts, folder, "../../bridge/client/", "./client/")...)
	}
}

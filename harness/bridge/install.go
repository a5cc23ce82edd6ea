package bridge

import (
	"embed"

	"panetalk/internal/install/setup"
)

//go:embed client/*.ts
var client embed.FS

// Files returns the [setup.Integration.Files] that install a harness's embedded scripts, and the client,
// beside the binaries. It rewrites their imports, which in the repository point at the client's source folder.
func Files(harness string, scripts embed.FS, folder string) func(setup.Env) []setup.Edit {
	return func(env setup.Env) []setup.Edit {
		return append(setup.Tree(env.Libexec(harness, "client"), client, "client", `"@PANETALK@"`, setup.JSON(env.Panetalk())),
			setup.Tree(env.Libexec(harness), scripts, folder, "../../bridge/client/", "./client/")...)
	}
}

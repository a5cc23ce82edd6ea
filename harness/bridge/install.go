package bridge

import (
	"embed"
	"encoding/json"
	"io/fs"
	"path/filepath"

	"panetalk/internal/install/setup"
)

//go:embed client/*.ts
var client embed.FS

// Files returns the edits that put a plugin's scripts in dir, with the client in a folder there.
// In the repository the scripts are one folder below their harness's, and import the client where it lies.
func Files(env setup.Env, dir string, scripts fs.FS) ([]setup.Edit, error) {
	program, _ := json.Marshal(env.Panetalk())   // a string always can be
	clientScripts, _ := fs.Sub(client, "client") // the name is a valid one
	edits, err := setup.Tree(filepath.Join(dir, "client"), clientScripts, `"@PANETALK@"`, string(program))
	if err != nil {
		return nil, err
	}
	own, err := setup.Tree(dir, scripts, "../../bridge/client/", "./client/")
	return append(edits, own...), err
}

package install

import (
	"panetalk/harness/agentenv"
	"panetalk/harness/plugins"
	"panetalk/internal/install/setup"
	muxplugins "panetalk/mux/plugins"
)

// Hosts lists all that panetalk plugs into, in the order in which people are asked.
func Hosts() []setup.Host {
	hosts := []setup.Host{{Name: "agents' shells", Files: shellFiles}}
	for _, plugin := range plugins.All() {
		hosts = append(hosts, plugin.Setup())
	}
	return append(hosts, muxplugins.Hosts()...)
}

func shellFiles(env setup.Env) ([]setup.Edit, error) {
	files, err := setup.Tree(env.Libexec(), agentenv.Files)
	return append(files, setup.File(env.Libexec("shell/binaries"), []byte(agentenv.BinariesScript()))), err
}

package install

import (
	"panetalk/plugins/agentenv"
	"panetalk/plugins/claude"
	"panetalk/plugins/codex"
	"panetalk/plugins/herdr"
	"panetalk/plugins/pi"
	"panetalk/plugins/setup"
	"panetalk/plugins/tmux"
)

// Hosts lists all that panetalk plugs into, in the order in which people are asked.
func Hosts() []setup.Host {
	return []setup.Host{
		{Name: "agents' shells", Files: shellFiles},
		pi.Host(),
		claude.Host(),
		codex.Host(),
		tmux.Host(),
		herdr.Host(),
	}
}

func shellFiles(env setup.Env) ([]setup.Edit, error) {
	return setup.Tree(env.Libexec(), agentenv.Files)
}

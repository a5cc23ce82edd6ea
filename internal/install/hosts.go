package install

import (
	"panetalk/harness/agentenv"
	"panetalk/harness/claude"
	"panetalk/harness/codex"
	"panetalk/harness/pi"
	"panetalk/internal/install/setup"
	"panetalk/mux/herdr/herdrplugin"
	"panetalk/mux/tmux/tmuxplugin"
)

// Hosts lists all that panetalk plugs into, in the order in which people are asked.
func Hosts() []setup.Host {
	return []setup.Host{
		{Name: "agents' shells", Files: shellFiles},
		pi.Host(),
		claude.Host(),
		codex.Host(),
		tmuxplugin.Host(),
		herdrplugin.Host(),
	}
}

func shellFiles(env setup.Env) ([]setup.Edit, error) {
	return setup.Tree(env.Libexec(), agentenv.Files)
}

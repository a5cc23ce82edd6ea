package harness

import (
	"slices"

	"panetalk/place"
)

// containerClients connect a terminal to a program that runs in a container and is not their descendant.
var containerClients = []string{
	"docker", "docker-compose", "podman", "podman-remote", "nerdctl", "kubectl", "container", "lxc", "incus", "machinectl", "sbx",
}

// attachVerbs are the subcommands that do so.
var attachVerbs = []string{"run", "exec", "attach", "start", "shell"}

// InContainer reports whether a process passes its terminal on to a container,
// and names the harness that its arguments start there, if they show one.
func InContainer(p place.Process, more ...string) (name string, attached bool) {
	if !p.Terminal || !slices.Contains(containerClients, p.Name) {
		return "", false
	}
	args := p.Args()
	verb := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(attachVerbs, arg) })
	if verb < 0 {
		return "", false
	}
	for _, arg := range slices.Backward(args[verb:]) {
		if name := (matcher{more: more}).command(arg); name != "" {
			return name, true
		}
	}
	return "", true
}

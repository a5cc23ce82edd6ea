package install

import "panetalk/plugins/setup"

// Hosts lists all that panetalk plugs into, in the order in which people are asked.
func Hosts() []setup.Host {
	return []setup.Host{}
}

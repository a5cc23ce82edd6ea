package install

import "panetalk/internal/install/setup"

// A State says how far a host is set up.
type State string

// The states of a host.
const (
	Absent   State = "absent"   // the person does not use it, or goes without a plugin that is an extra
	Missing  State = "missing"  // it has not been set up
	Outdated State = "outdated" // it was set up by another version or prefix, or an edit has gone
	OK       State = "ok"
)

// A IntegrationState is one line of doctor's report.
type IntegrationState struct {
	Host   string `json:"host"`
	State  State  `json:"state"`
	Detail string `json:"detail"` // what would stop `panetalk install` from mending it
	Next   string `json:"next"`   // what is left for the person once it is set up
}

// Status reports on each host that has edits, and changes nothing.
func (in *Installer) Status() ([]IntegrationState, error) {
	user, err := userManifest(in.Env)
	if err != nil {
		return nil, err
	}
	var states []IntegrationState
	for _, host := range in.Integrations {
		if host.Edits != nil {
			states = append(states, in.status(user, host))
		}
	}
	return states, nil
}

func (in *Installer) status(user *manifest, host setup.Integration) IntegrationState {
	s := IntegrationState{Host: host.Name, State: Outdated, Next: host.Next}
	c := in.planIntegration(user, host)
	switch {
	case c == nil:
		s.State = Absent
		return s
	case c.empty():
		s.State = OK
	case len(c.part.Records) == 0 && host.Optional:
		s.State = Absent
	case len(c.part.Records) == 0:
		s.State = Missing
	}
	if err := c.check(); err != nil {
		s.Detail = err.Error()
	}
	return s
}

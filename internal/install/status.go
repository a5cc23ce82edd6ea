package install

import "panetalk/internal/install/setup"

// A State says how far an integration is set up.
type State string

// The states of an integration.
const (
	Absent   State = "absent"   // the person does not use the program, or has not set up an optional plugin
	Missing  State = "missing"  // it has not been set up
	Outdated State = "outdated" // it was set up by another version or prefix, or an edit has gone
	OK       State = "ok"
)

// An IntegrationState is one line of doctor's report.
type IntegrationState struct {
	Name   string `json:"host"`
	State  State  `json:"state"`
	Detail string `json:"detail"` // what would stop `panetalk install` from repairing it
	Next   string `json:"next"`   // what is left for the person once it is set up
}

// Status reports on each integration that has edits, and changes nothing.
func (in *Installer) Status() ([]IntegrationState, error) {
	user, err := userManifest(in.Env)
	if err != nil {
		return nil, err
	}
	var states []IntegrationState
	for _, integration := range in.Integrations {
		if integration.Edits != nil {
			states = append(states, in.status(user, integration))
		}
	}
	return states, nil
}

func (in *Installer) status(user *manifest, integration setup.Integration) IntegrationState {
	s := IntegrationState{Name: integration.Name, State: Outdated, Next: integration.Next}
	c := in.planIntegration(user, integration)
	switch {
	case c == nil:
		s.State = Absent
		return s
	case c.empty():
		s.State = OK
	case len(c.part.Records) == 0 && integration.Optional:
		s.State = Absent
	case len(c.part.Records) == 0:
		s.State = Missing
	}
	if err := c.check(); err != nil {
		s.Detail = err.Error()
	}
	return s
}

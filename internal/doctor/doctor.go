// Package doctor checks an install for the problems that occur in practice, and says how to fix each.
package doctor

import (
	"fmt"
	"slices"
	"sync"

	"panetalk/hub"
	"panetalk/internal/install"
	"panetalk/internal/versions"
)

// A Level says how bad a finding is.
type Level string

// The levels. Only a failure makes doctor's exit code other than 0.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failure Level = "failure"
)

// A Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
}

// A checker collects findings.
type checker struct {
	findings []Finding
	report   func(Finding)
	roster   func() ([]hub.Agent, error) // scans the panes once for all checks
}

func (e *checker) add(finding Finding) {
	e.findings = append(e.findings, finding)
	e.report(finding)
}

func (e *checker) ok(check, detail string, args ...any) {
	e.add(Finding{Check: check, Level: OK, Detail: fmt.Sprintf(detail, args...)})
}

// Run runs every check, and hands each finding to report as it is made. The last is a real round trip.
func Run(report func(Finding)) []Finding {
	e := &checker{report: report}
	installed := make(chan []versions.Installed, 1)
	go func() { installed <- versions.OnPath(versions.Table(), true) }()
	h, err := hub.Open(hub.Options{})
	e.roster = sync.OnceValues(func() ([]hub.Agent, error) { return h.Roster(false) })
	usable := e.folder(h, err)
	e.guards()
	e.integrations()
	e.versions(h, <-installed)
	if h != nil {
		e.rules(h)
		e.agents(h)
		e.delivery(h)
		e.watches(h)
		e.link()
	}
	if usable {
		e.roundTrip(h)
	}
	return e.findings
}

// Failed reports whether any finding is a failure.
func Failed(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Failure })
}

func (e *checker) integrations() {
	installer, err := install.New("")
	var states []install.IntegrationState
	if err == nil {
		states, err = installer.Status()
	}
	if err != nil {
		e.add(Finding{"plugins", Failure, err.Error(), "run install.sh again"})
	}
	for _, state := range states {
		switch state.State {
		case install.Absent:
		case install.Missing:
			e.add(Finding{state.Name, Warning, "its plugin is not installed " + state.Detail, "panetalk install"})
		case install.Outdated:
			e.add(Finding{state.Name, Failure, "its plugin is outdated or was changed " + state.Detail, "panetalk install"})
		case install.OK:
			e.integration(installer, state.Name)
		}
	}
}

// integration asks an installed plugin what else could keep it from working.
func (e *checker) integration(installer *install.Installer, name string) {
	before := len(e.findings)
	for _, integration := range installer.Integrations {
		if integration.Name == name && integration.Check != nil {
			for _, problem := range integration.Check(installer.Env) {
				e.add(Finding{name, Failure, problem.What, problem.Fix})
			}
		}
	}
	if len(e.findings) == before {
		e.ok(name, "its plugin is installed and up to date")
	}
}

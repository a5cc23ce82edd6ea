// Package rules reads rules.toml and says who may write to whom. It is pure:
// the hub gathers the facts and acts on the answer.
package rules

import (
	"fmt"
	"slices"
	"time"
)

// The values of agent_send.
const (
	HumanTurn = "human-turn"
	Always    = "always"
	Never     = "never"
)

// The priorities, most urgent first.
const (
	Interrupt = "interrupt" // cancels the running tools
	Steering  = "steering"  // comes before the next model call
	Advisory  = "advisory"  // waits for the turn to end
	Info      = "info"      // waits for the next turn
)

// Priorities lists them, most urgent first.
func Priorities() []string { return []string{Interrupt, Steering, Advisory, Info} }

// Rank returns a priority's position in the reading order, or -1 if it is invalid.
func Rank(priority string) int { return slices.Index(Priorities(), priority) }

// Wakes reports whether mail of a priority wakes an idle agent.
func Wakes(priority string) bool { return priority == Interrupt || priority == Steering }

// Rules is a rules file. Its fields' tags are the file's keys.
type Rules struct {
	AgentSend    string              `toml:"agent_send"`
	FirstContact string              `toml:"first_contact"`
	Tester       bool                `toml:"tester"` // whether test scripts may send, with --tester
	Titles       bool                `toml:"titles"`
	Notices      bool                `toml:"notices"`
	Limits       Limits              `toml:"limits"`
	Guard        Guard               `toml:"guard"`
	Allow        []Allow             `toml:"allow"`
	Deny         []Deny              `toml:"deny"`
	RoleMap      []map[string]string `toml:"role"`

	// Locked is set when the file is broken and no good one is known.
	Locked bool `toml:"-"`
	source string
}

// Limits bound what agents and scripts may do. 0 means no limit.
type Limits struct {
	PerMinute  int  `toml:"per_minute"`
	PerPair    int  `toml:"per_pair_per_10_minutes"`
	Hops       int  `toml:"hops"`
	Mailbox    int  `toml:"mailbox"`
	MailTTL    Span `toml:"mail_ttl"`
	StuckAfter Span `toml:"stuck_after"`
	Spawned    int  `toml:"spawned"`
}

// Guard holds the settings of the guards.
type Guard struct {
	Mode    string   `toml:"mode"`
	Trusted []string `toml:"trusted"`
	Agents  []string `toml:"agents"`
	Answers bool     `toml:"answers"`
}

// A Pair names two roles, or "*", optionally within a project.
type Pair struct {
	Project string `toml:"project"`
	From    string `toml:"from"`
	To      string `toml:"to"`
}

// An Allow lets From write to To outside a human turn.
type Allow struct {
	Pair
	Max string `toml:"max"`
}

// A Deny forbids From to write to To.
type Deny struct {
	Pair
	Reason string `toml:"reason"`
}

// A Span is a length of time, written "90s" or "168h".
type Span struct{ time.Duration }

// UnmarshalTOML takes a duration in quotes, or 0.
func (s *Span) UnmarshalTOML(value any) (err error) {
	if s.Duration, err = time.ParseDuration(fmt.Sprint(value)); err != nil || s.Duration < 0 {
		return fmt.Errorf(`%#v is not a length of time: write it like "90s", "10m" or "168h", or 0 for no limit`, value)
	}
	return nil
}

// Default returns the rules that apply when there is no file.
func Default() *Rules {
	return &Rules{
		AgentSend:    HumanTurn,
		FirstContact: "allow",
		Titles:       true,
		Notices:      true,
		Limits: Limits{
			PerMinute: 30, PerPair: 20, Hops: 8, Mailbox: 10000, Spawned: 8,
			MailTTL: Span{168 * time.Hour}, StuckAfter: Span{120 * time.Second},
		},
		Guard: Guard{Mode: "refuse", Answers: true},
	}
}

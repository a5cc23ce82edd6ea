package rules

import (
	"strings"
	"testing"
	"time"
)

func TestDecide(t *testing.T) {
	r, err := Parse(`
[[allow]]
from = "boss"
to = "*"
max = "advisory"
[[allow]]
from = "boss"
to = "worker"
max = "interrupt"
[[allow]]
from = "boss"
to = "worker"
max = "interrupt"
[[deny]]
project = "shop"
from = "*"
to = "worker"`)
	if err != nil {
		t.Fatal(err)
	}
	agent := func(role, project string) Side {
		return Side{Agent: true, Roles: []string{role}, VerifiedRole: role, Project: project}
	}
	boss, worker, other := agent("Boss", ""), agent("worker", ""), agent("", "")
	poser := Side{Agent: true, Roles: []string{"boss"}}
	type verdict struct {
		code, max   string
		free, grant bool
		line        int
	}
	for name, c := range map[string]struct {
		Input
		want verdict
	}{
		"a person":               {Input{From: Side{Person: true}, To: agent("worker", "shop")}, verdict{max: Interrupt, free: true}},
		"to the human":           {Input{From: other, To: Side{Person: true}, ReportsTurns: true, Hops: 99}, verdict{max: Steering, free: true}},
		"a script":               {Input{To: other, Hops: 99}, verdict{max: Steering, free: true}},
		"to a script":            {Input{From: other, Hops: 99}, verdict{max: Steering, free: true}},
		"unasked":                {Input{From: other, To: worker, ReportsTurns: true}, verdict{code: CodeUnasked, max: Steering}},
		"asked":                  {Input{From: other, To: worker, ReportsTurns: true, InHumanTurn: true}, verdict{max: Steering}},
		"an answer":              {Input{From: other, To: worker, ReportsTurns: true, Reply: true, Hops: 8}, verdict{max: Steering}},
		"one hop too many":       {Input{From: other, To: worker, Hops: 9}, verdict{code: CodeHops}},
		"the most generous":      {Input{From: boss, To: worker, ReportsTurns: true, Hops: 99}, verdict{max: Interrupt, free: true, line: 6}},
		"in any project":         {Input{From: agent("boss", "shed"), To: agent("worker", "shop"), ReportsTurns: true}, verdict{max: Interrupt, free: true, line: 6}},
		"an allow runs one way":  {Input{From: worker, To: boss, ReportsTurns: true}, verdict{code: CodeUnasked, max: Steering}},
		"a low allow":            {Input{From: boss, To: other, ReportsTurns: true}, verdict{max: Advisory, free: true, line: 2}},
		"which takes nothing":    {Input{From: boss, To: other, ReportsTurns: true, InHumanTurn: true}, verdict{max: Steering, free: true, line: 2}},
		"a self-chosen role":     {Input{From: poser, To: worker, ReportsTurns: true}, verdict{code: CodeUnasked, max: Steering}},
		"a deny beats all":       {Input{From: agent("boss", "shop"), To: agent("worker", "Shop"), InHumanTurn: true, Granted: Steering}, verdict{code: CodeDenied, line: 14}},
		"from another project":   {Input{From: agent("", "shed"), To: agent("worker", "shop")}, verdict{max: Steering}},
		"to another project":     {Input{From: agent("", "shop"), To: agent("worker", "shed")}, verdict{max: Steering}},
		"a grant":                {Input{From: other, To: worker, ReportsTurns: true, Granted: Steering}, verdict{max: Steering, free: true, grant: true}},
		"a grant not needed":     {Input{From: other, To: worker, Granted: Interrupt, Priority: Steering}, verdict{max: Steering}},
		"a grant that is no use": {Input{From: other, To: worker, Granted: Steering, Priority: Interrupt}, verdict{max: Steering}},
		"a grant of more":        {Input{From: other, To: worker, Granted: Interrupt, Priority: Interrupt}, verdict{max: Interrupt, free: true, grant: true}},
	} {
		d := r.Decide(c.Input)
		if got := (verdict{d.Code, d.Max, d.ExemptFromHops, d.Grant, r.Line(d.Source)}); got != c.want || d.Reason == "" {
			t.Errorf("%s: got %+v (%s), want %+v", name, got, d.Reason, c.want)
		}
	}
	r.Limits.Hops = 0
	if d := r.Decide(Input{From: other, To: worker, Hops: 99}); d.Code != "" {
		t.Errorf("with the limit lifted: %s", d.Reason)
	}
}

func TestAgentSendDecidesWhereNoRuleDoes(t *testing.T) {
	agent := Side{Agent: true}
	for mode, want := range map[string][3]string{ // unasked, asked, an answer
		HumanTurn: {CodeUnasked, "", ""},
		Always:    {"", "", ""},
		Never:     {CodeUnasked, CodeUnasked, CodeUnasked},
	} {
		r := Default()
		r.AgentSend = mode
		for i, code := range want {
			if d := r.Decide(Input{From: agent, To: agent, ReportsTurns: true, InHumanTurn: i == 1, Reply: i == 2}); d.Code != code {
				t.Errorf("%s, case %d: got %q, want %q", mode, i, d.Code, code)
			}
		}
	}
}

func TestOnlyTheTwoUrgentPrioritiesWake(t *testing.T) {
	for rank, priority := range Priorities() {
		if Wakes(priority) != (rank < 2) {
			t.Errorf("%s: Wakes is %v", priority, Wakes(priority))
		}
	}
}

func TestRateCountsWithinItsWindows(t *testing.T) {
	r := Default()
	r.Limits.PerMinute, r.Limits.PerPair = 2, 3
	const s = time.Second
	for want, earlier := range map[string][]Earlier{
		"":                                   {{600 * s, true}, {599 * s, true}, {60 * s, true}, {59 * s, false}},
		"a minute; the next may go in 21s":   {{50 * s, false}, {40 * s, false}, {1 * s, false}},
		"10 minutes; the next may go in 11s": {{590 * s, true}, {100 * s, true}, {90 * s, true}},
	} {
		if got := r.Rate(earlier); !strings.HasSuffix(got.Reason, want) || (got.Code == "") != (want == "") {
			t.Errorf("%v: got %q, want %q", earlier, got.Reason, want)
		}
	}
}

package guard

import (
	"errors"
	"strings"
	"testing"
	"time"

	"panetalk/guard/internal/typing"
	"panetalk/place"
)

type fakeHub struct {
	Hub
	refused  time.Time
	verdicts []Verdict
}

func (h *fakeHub) LastRefusal(place.Place) time.Time { return h.refused }
func (h *fakeHub) Record(v Verdict)                  { h.verdicts = append(h.verdicts, v) }
func (*fakeHub) Occupant(place.Place, []place.Process) (Agent, bool) {
	return Agent{}, false
}

// The caller's ancestors: its agent, its pane and its server.
const agentPID, panePID, serverPID = -3, -2, -1

func testPolicy(hub Hub) *policy {
	p := &policy{hub: hub, caller: Caller{PID: agentPID}}
	for _, pid := range []int{agentPID, panePID, serverPID} {
		p.ancestry = append(p.ancestry, place.Process{ID: place.ID{PID: pid}})
	}
	return p
}

func agentPane() typing.Pane {
	return typing.Pane{Place: place.Place{Mux: "tmux", Server: "/s", Pane: "%1"}, PID: -9, Holders: []int{serverPID}, Agent: "pi"}
}

func TestThePolicy(t *testing.T) {
	type setting func(*policy, *typing.Stroke, *fakeHub)
	var (
		asked      setting = func(p *policy, _ *typing.Stroke, _ *fakeHub) { p.caller.Asked = true }
		noAnswers  setting = func(p *policy, _ *typing.Stroke, _ *fakeHub) { p.settings.NoAnswers = true }
		adrift     setting = func(p *policy, _ *typing.Stroke, _ *fakeHub) { p.ancestry, p.adrift = nil, true }
		recorded   setting = func(p *policy, _ *typing.Stroke, _ *fakeHub) { p.caller.Place = agentPane().Place }
		recordedAt setting = func(p *policy, _ *typing.Stroke, _ *fakeHub) { p.caller.Place = place.Place{Server: "/t", Pane: "%1"} }
		dialog     setting = func(_ *policy, s *typing.Stroke, _ *fakeHub) { s.Pane.Waiting = true }
		own        setting = func(_ *policy, s *typing.Stroke, _ *fakeHub) { s.Pane.PID = panePID }
		plain      setting = func(_ *policy, s *typing.Stroke, _ *fakeHub) { s.Pane.Agent = "" }
		elsewhere  setting = func(_ *policy, s *typing.Stroke, _ *fakeHub) { s.Pane.Holders = []int{-8} }
		starting   setting = func(_ *policy, s *typing.Stroke, _ *fakeHub) { s.Pane.Starts = [][]string{{"/bin/claude"}} }
		doubt      setting = func(_ *policy, s *typing.Stroke, _ *fakeHub) { *s = typing.Stroke{Keys: s.Keys, Doubt: "why"} }
		justNow    setting = func(_ *policy, _ *typing.Stroke, h *fakeHub) { h.refused = time.Now() }
		longAgo    setting = func(_ *policy, _ *typing.Stroke, h *fakeHub) { h.refused = time.Now().Add(-enterWindow) }
	)
	for _, c := range []struct {
		keys    typing.Keys
		with    []setting
		refusal string // a part of it, or "" if the keys are allowed
	}{
		{"go on", nil, "take these words"},
		{"go on", []setting{asked}, ""},
		{"go on", []setting{own}, ""},
		{"go on", []setting{plain}, ""},
		{"go on", []setting{plain, starting}, "the claude agent"},
		{"go on", []setting{elsewhere}, ""},
		{"go on", []setting{elsewhere, adrift}, "take these words"},
		{"go on", []setting{adrift, recorded}, ""},
		{"go on", []setting{adrift, recordedAt}, ""},
		{"go on", []setting{recorded}, "take these words"},
		{"go on", []setting{doubt}, "why"},
		{"\x03", []setting{doubt}, ""},
		{"\r", nil, ""},
		{"\r", []setting{justNow}, "a moment ago"},
		{"\x05\n", []setting{justNow}, "a moment ago"},
		{"\r", []setting{longAgo}, ""},
		{"\r", []setting{justNow, asked}, ""},
		{"\x03", []setting{justNow}, ""},
		{"/reload\r", []setting{justNow}, ""},
		{"y", []setting{justNow, dialog}, "a moment ago"},
		{"y\r", []setting{dialog}, ""},
		{"y", []setting{noAnswers}, ""},
		{"y", []setting{noAnswers, dialog}, "at a dialog"},
		{"\r", []setting{noAnswers, dialog}, "at a dialog"},
		{"\x1b", []setting{noAnswers, dialog}, ""},
		{"panetalk allow me\r", []setting{plain}, "`panetalk allow`"},
		{"cd; ~/bin/panetalk --json link  invite", []setting{elsewhere}, "`panetalk link invite`"},
		{"panetalk\x00 resume", []setting{plain}, "`panetalk resume`"},
		{"/talk approve a b\r", []setting{own}, "`panetalk approve`"},
		{"!panetalk relay approve\r", []setting{own, asked}, "`panetalk relay approve`"},
		{"panetalk link status; panetalk roster; echo panetalk allow\r", []setting{plain}, ""},
	} {
		hub := &fakeHub{}
		p, stroke := testPolicy(hub), typing.Stroke{Keys: c.keys, Pane: agentPane()}
		for _, set := range c.with {
			set(p, &stroke, hub)
		}
		err := p.check(typing.Plan{Strokes: []typing.Stroke{stroke}})
		if _, refused := errors.AsType[*Refusal](err); refused != (c.refusal != "") || refused && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q to %+v: got %v, want %q", c.keys, stroke, err, c.refusal)
		}
		if len(hub.verdicts) != 1 || hub.verdicts[0].Refused != (err != nil) || hub.verdicts[0].Reason == "" {
			t.Errorf("%q: recorded %+v", c.keys, hub.verdicts)
		}
	}
}

func TestKeysBesideARefusalAreNotRecordedAsTyped(t *testing.T) {
	hub, other := &fakeHub{}, agentPane()
	other.Pane = "%2"
	err := testPolicy(hub).check(typing.Plan{Strokes: []typing.Stroke{
		{Keys: "o", Pane: agentPane()}, {Keys: "y", Pane: other}, {Keys: "k", Pane: agentPane()},
	}})
	if err == nil || len(hub.verdicts) != 1 || hub.verdicts[0].Text != "ok" {
		t.Errorf("got %v, and recorded %+v", err, hub.verdicts)
	}
}

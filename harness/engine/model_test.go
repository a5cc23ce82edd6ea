package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/rules"
	"panetalk/internal/testkit/rig"
)

var priorities = []string{hub.Interrupt, hub.Steering, hub.Advisory, hub.Info}

// A model is a harness that runs turns and suffers faults, and knows the truth about each message.
type model struct {
	*stage
	random *rand.Rand
	faults bool
	sent   []hub.Message
	// unstored is mail that the harness holds in memory. context is the stored mail that a model call would get.
	unstored []hub.Message
	context  []string
	copies   map[string]int // stored, less those that a compaction took unread
	stored   map[string]bool
	read     map[string]bool
	// turn counts turns. readIn is the turn that first read each message, and prompted those that a prompt began.
	turn     int
	readIn   map[string]int
	prompted map[int]bool
	// closed holds the turns whose last answer has reached the engine.
	closed map[int]bool
	// cutIn has, for each interrupt that was taken in a prompted turn, that turn.
	cutIn map[string]int
}

// A crash unwinds the harness from wherever it is.
type crash struct{}

func (m *model) fault(oneIn int) bool { return m.faults && m.random.IntN(oneIn) == 0 }

// report is one event, with mail and crashes on either side of it. least is the lowest priority that it may bring.
func (m *model) report(e engine.Event, least string) engine.Action {
	if m.fault(3) && len(m.sent) < 25 {
		m.sendOne()
	}
	if m.fault(30) {
		panic(crash{})
	}
	m.closed[m.turn] = m.closed[m.turn] || (e.Kind == engine.TurnEnded && e.Text != "")
	if e.Kind == engine.TurnEnded && m.fault(3) {
		m.handleUntilKilled(e)
	}
	action := m.handle(e)
	if e.Kind == engine.TurnEnded && m.fault(3) {
		m.handle(e) // a plugin that has had no answer reports it again
	}
	m.checkReceipts(action)
	for _, message := range action.Mail {
		if message.Priority == hub.Interrupt && m.prompted[m.turn] && m.cutIn[message.ID] == 0 {
			m.cutIn[message.ID] = m.turn
		}
		again := m.stored[message.ID] && m.copies[message.ID] == 0
		if !again && slices.Index(priorities, message.Priority) > slices.Index(priorities, least) {
			m.t.Fatalf("%s brought %s mail", e.Kind, message.Priority)
		}
	}
	switch {
	case m.fault(30):
		panic(crash{})
	case m.fault(15): // the hook is killed, and the harness goes on
		return engine.Action{}
	}
	m.unstored = append(m.unstored, action.Mail...)
	return action
}

// sendOne sends a message that quotes the whole of the one before.
func (m *model) sendOne() {
	body := "first"
	if len(m.sent) > 0 {
		quoted := m.sent[len(m.sent)-1]
		quoted.Body = "quoted"
		body = quoted.Text(0)
	}
	m.sent = append(m.sent, m.send(priorities[m.random.IntN(len(priorities))], body))
}

func (m *model) checkReceipts(action engine.Action) {
	for _, message := range action.Read {
		if !m.read[message.ID] {
			m.t.Fatalf("%s has the receipt read, and no model call held it", message.ID)
		}
	}
	_, placed, _ := m.InFlight()
	for _, message := range placed {
		if !m.stored[message.ID] {
			m.t.Fatalf("%s has the receipt placed, and is not stored", message.ID)
		}
	}
}

func (m *model) store() {
	for _, message := range m.unstored {
		m.write("input", message.Text(0))
		m.stored[message.ID], m.context = true, append(m.context, message.ID)
		if m.copies[message.ID]++; m.copies[message.ID] > 1 {
			m.t.Fatalf("%s is stored twice", message.ID)
		}
	}
	m.unstored = nil
}

func (m *model) compact() {
	m.write("summary", "")
	m.report(engine.Event{Kind: engine.Update}, "") // as Codex fires a model call's hook for it
	m.write("compaction", "")
	for _, id := range m.context {
		if !m.read[id] {
			m.copies[id]--
		}
	}
	m.context = nil
	m.report(engine.Event{Kind: engine.Compacted}, "")
	m.store()
}

// step is one model call and what follows it. It reports whether the turn goes on.
func (m *model) step() bool {
	if m.fault(10) { // Esc
		m.unstored = nil
		m.report(engine.Event{Kind: engine.TurnEnded, Stopped: true, NoMailInTransit: true}, "")
		return false
	}
	m.store()
	if m.fault(6) {
		m.compact()
	}
	if m.fault(10) {
		m.report(engine.Event{Kind: engine.Failed, Error: "overloaded"}, "")
		m.report(engine.Event{Kind: engine.TurnEnded}, "")
		return false
	}
	m.write("answer", "")
	for _, id := range m.context {
		if !m.read[id] {
			m.read[id], m.readIn[id] = true, m.turn
		}
	}
	m.report(engine.Event{Kind: engine.ModelResponded}, "")
	if m.fault(2) { // it called a tool
		m.report(engine.Event{Kind: engine.MidTurn}, hub.Interrupt)
		m.report(engine.Event{Kind: engine.ToolsFinished, NoMailInTransit: len(m.unstored) == 0}, hub.Steering)
		return true
	}
	if m.report(engine.Event{Kind: engine.TurnEnding, NoMailInTransit: true}, hub.Advisory).Wake {
		return true
	}
	m.report(engine.Event{Kind: engine.TurnEnded, Text: lastAnswer(m.turn)}, "")
	return false
}

// live runs one turn, if a prompt or mail starts one. It resumes the conversation first if told to, and reports a crash.
func (m *model) live(resume, prompt bool) (crashed bool) {
	defer func() {
		if cause := recover(); cause == (crash{}) {
			m.unstored, crashed = nil, true
		} else if cause != nil {
			panic(cause)
		}
	}()
	if resume {
		m.report(engine.Event{Kind: engine.Started, NoMailInTransit: true}, "")
		m.report(engine.Event{Kind: engine.TurnEnded}, "")
	}
	m.turn++
	if prompt {
		m.report(engine.Event{Kind: engine.Prompt, Text: "my own work", Typed: true}, "")
		m.prompted[m.turn] = true
		m.report(engine.Event{Kind: engine.TurnStart, NoMailInTransit: true}, hub.Info)
	} else if !m.report(engine.Event{Kind: engine.CanWake, NoMailInTransit: true}, hub.Info).Wake {
		return false
	}
	m.report(engine.Event{Kind: engine.Working}, "")
	for steps := 0; m.step(); steps++ {
		if steps > 100 {
			m.t.Fatal("the turn never ends")
		}
	}
	return false
}

func (m *model) wantRead(when string, due func(hub.Message) bool) {
	for _, message := range m.sent {
		trace := m.trace(message.ID)
		receipted := slices.ContainsFunc(trace.Receipts, func(r hub.Receipt) bool { return r.State == "read" })
		if due(message) && (!receipted || !m.read[message.ID]) {
			m.t.Fatalf("%s, %s mail %s is %s; held by a call: %v", when, message.Priority, message.ID, trace.State, m.read[message.ID])
		}
	}
}

func TestMailArrivesOnceThroughCrashes(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if seed >= 3 {
				rig.SkipIfShort(t, "three seeds will do")
			}
			m := &model{
				stage: newStage(t), random: rand.New(rand.NewPCG(seed, 1)), faults: true,
				copies: map[string]int{}, stored: map[string]bool{}, read: map[string]bool{},
				readIn: map[string]int{}, prompted: map[int]bool{}, closed: map[int]bool{}, cutIn: map[string]int{},
			}
			for crashed, turns := true, 0; turns < 25; turns++ {
				crashed = m.live(crashed, m.fault(4))
			}
			m.faults = false
			m.live(true, false)
			m.wantRead("with no prompt", func(message hub.Message) bool { return rules.Wakes(message.Priority) })
			m.live(false, true)
			m.wantRead("after a prompt", func(hub.Message) bool { return true })
			if action := m.handle(engine.Event{Kind: engine.CanWake}); action.Wake || len(m.sent) == 0 {
				t.Errorf("with all %d read, it does %+v", len(m.sent), action)
			}
			m.wantClosingWords()
		})
	}
}

package run

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"panetalk/hub"
	"panetalk/hub/delivery"
	"panetalk/hub/mail"
	"panetalk/hub/rules"
	"panetalk/hub/turns"
	"panetalk/internal/textutil"
)

// Line is the wake prompt, the only text that --nudge types. It holds nothing of the message, and nothing that a shell would expand.
const Line = "You have new panetalk mail. To read it, run: panetalk inbox"

const (
	quietFor    = time.Second            // a program that has drawn nothing for this long may be at its prompt
	tellAfter   = 3 * time.Second        // if by then it shows none, the person is told of the mail
	beforeEnter = 150 * time.Millisecond // or the program treats the Enter as part of a paste
)

// A nudger sits between the keyboard and the program, and picks the moment to type [Line].
type nudger struct {
	caller   *hub.Caller
	program  io.Writer
	start    time.Time
	active   atomic.Int64 // when anything was last typed or drawn, since start
	writing  atomic.Bool  // output is on its way to the screen
	keys     sync.Mutex   // held while anyone types
	draft    draft
	shown    *screen
	told     map[string]bool // each message gets one wake prompt
	reported map[string]bool // or the person gets one notice
}

func newNudger(caller *hub.Caller, program io.Writer, shown *screen, keyboard bool) *nudger {
	return &nudger{caller: caller, program: program, shown: shown, start: time.Now(), draft: draft{piped: !keyboard}}
}

func (n *nudger) touch() { n.active.Store(int64(time.Since(n.start))) }

func (n *nudger) silence() time.Duration {
	if n.writing.Load() {
		return 0
	}
	return time.Since(n.start) - time.Duration(n.active.Load())
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// output returns a writer for the program's output that records what was drawn, and when.
func (n *nudger) output(out io.Writer) io.Writer {
	return writerFunc(func(data []byte) (int, error) {
		n.writing.Store(true)
		defer n.writing.Store(false)
		defer n.touch()
		_, _ = n.shown.Write(data)
		return out.Write(data)
	})
}

// awaitSilence waits for output to pause or end, but gives up on a job that keeps printing.
func (n *nudger) awaitSilence(length time.Duration, ended <-chan struct{}) {
	const mostPauses = 25
	n.touch()
	for pauses := 0; n.silence() < length && (pauses < mostPauses || n.writing.Load()); pauses++ {
		select {
		case <-ended:
			return
		case <-time.After(length):
		}
	}
}

func (n *nudger) forwardKeys(keyboard io.Reader) {
	send := writerFunc(func(keys []byte) (int, error) {
		n.keys.Lock()
		defer n.keys.Unlock()
		n.touch()
		if !n.draft.begun && n.shown.fresh() {
			n.shown.atPrompt() // which records the first prompt
		}
		if n.draft.read(keys) {
			n.shown.entered()
		}
		return n.program.Write(keys)
	})
	if _, err := io.Copy(send, keyboard); err == nil && n.draft.piped {
		_, _ = send([]byte{endOfInput})
	}
}

// watch runs for as long as the process does.
func (n *nudger) watch() {
	changes := n.caller.Hub().Store().Changes(context.Background())
	var again <-chan time.Time
	for {
		select {
		case <-changes:
		case <-again:
		}
		again = nil
		waiting, unannounced := n.waiting()
		switch {
		case !unannounced:
		case n.nudge(waiting):
			n.told = waiting
		default:
			again = time.After(quietFor / 2)
		}
	}
}

// waiting returns the ids of the mail that should wake the program, and whether any has yet to be announced.
func (n *nudger) waiting() (ids map[string]bool, unannounced bool) {
	if !rules.Wakes(mail.Urgency(n.caller.Identity())) {
		return nil, false
	}
	if me, _ := n.caller.Agent(); slices.Contains(me.Can, hub.CanSteer) {
		return nil, false // the program has a plugin, which does better
	}
	messages, _ := n.caller.Peek()
	ids = map[string]bool{}
	for _, message := range messages {
		if rules.Wakes(message.Priority) {
			ids[message.ID], unannounced = true, unannounced || !n.told[message.ID]
		}
	}
	return ids, unannounced
}

// nudge types [Line], if the program is idle at its prompt and the person has not begun a line of their own.
func (n *nudger) nudge(waiting map[string]bool) bool {
	n.keys.Lock()
	defer n.keys.Unlock()
	if n.draft.begun || n.silence() < quietFor {
		return false
	}
	me, _ := n.caller.Agent()
	if !n.shown.atPrompt() {
		if n.silence() > tellAfter {
			n.tellPerson(me, waiting, "it does not show its ordinary prompt, and keys could answer a dialog. "+
				"If that is its prompt, start it with: panetalk run --nudge --prompt TEXT -- CMD")
		}
		return false
	}
	if turns.RecordKeys(n.caller.Identity(),
		turns.Keys{To: me, Pane: me.Place, Text: Line + "\n", Words: true, Reason: "a nudge"}) != nil {
		return false // the line would be mistaken for the person's
	}
	defer n.touch()
	_, _ = io.WriteString(n.program, Line) // if it has ended, there is nobody to tell
	for start := time.Now(); time.Since(start) < tellAfter; {
		time.Sleep(beforeEnter)
		if n.shown.echoes(Line) {
			n.shown.entered()
			_, _ = io.WriteString(n.program, "\r")
			return true
		}
	}
	n.draft.begun = true
	n.tellPerson(me, waiting, "the line that was typed did not appear at its prompt, so no Enter followed")
	return true
}

func (n *nudger) tellPerson(me hub.Agent, waiting map[string]bool, why string) {
	for id := range waiting {
		if !n.told[id] && !n.reported[id] {
			text := fmt.Sprintf("Mail waits for %s (%s), which was not nudged: %s", me.Label(), textutil.Escape(me.Where), why)
			delivery.TellPerson(n.caller.Hub().Store(), id, "not-nudged", text)
			break // one notice for a batch
		}
	}
	n.reported = waiting
}

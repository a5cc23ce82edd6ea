package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/naming"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

func TestWork(t *testing.T) {
	eachVariant(t, startUntitled, func(v variant) []row {
		return []row{
			{mailGivesAPrivateTitle, v.MailTitles}, // first, since it needs a conversation with no prompt
			{promptIsTheTitle, true},
			{lastAnswerIsKept, true},
			{dialogSaysWhatItAsks, v.Approval.Yes != ""},
			{editedFilesAreListed, v.Write != nil},
			{givenNameResolves, v.Rename != ""},
		}
	})
}

// startUntitled starts a harness whose own calls for a title fail.
func startUntitled(s *Session) {
	s.Install()
	s.Launch(harnesstest.Options{})
	noTitles(s)
	s.Peer = s.W.Join("peer")
	s.WaitStarted()
}

func noTitles(s *Session) {
	s.Model.AnswerSide(func(r model.Request) (model.Step, bool) { return model.Fail(400), r.Side == model.Chore })
}

// private returns one of the hub's files about the agent, which the roster leaves out.
func private(s *Session, name string) string {
	return s.W.Read(mailbox.Store{Dir: s.W.Hub}.MailboxFile(naming.MailboxName(s.Address), name))
}

// homeHolds reports whether one of the harness's own stored conversations or lists of them holds a text.
func homeHolds(s *Session, text string) (found bool) {
	_ = filepath.WalkDir(s.W.Home, func(path string, _ os.DirEntry, _ error) error {
		found = found || (strings.HasSuffix(path, ".jsonl") && strings.Contains(s.W.Read(path), text))
		return nil
	})
	return found
}

func mailGivesAPrivateTitle(s *Session) {
	s.ReadOnce(s.SendFrom(s.Peer.Caller, s.Address, "review the payroll parser").ID)
	s.Wait("the title in its own list", func() bool { return homeHolds(s, "✉ peer: review the payroll parser") })
	s.Woken()
	s.Lacks("the model's input", string(s.Last().Raw), "✉ peer")
	s.Lacks("the roster", s.Peer.Run("panetalk", "roster", "--json").OK().Stdout, "payroll")
}

func promptIsTheTitle(s *Session) {
	noTitles(s)
	began := time.Now()
	s.Turn("fix the csv export with sk-live-9f8e7d6c5b4a39281706 today")
	s.Turn("yes, go on")
	if s.Can(hub.CanWake) {
		s.Woken()
	}
	me := s.Entry()
	s.Has("the title", me.Title, "fix the csv export")
	s.Lacks("the title", me.Title, "9f8e")
	if me.Since.Before(began) || me.Since.After(time.Now()) {
		s.T.Errorf("it came to rest after %v, and the roster says at %v", began, me.Since)
	}
}

func lastAnswerIsKept(s *Session) {
	s.Model.Queue(model.Together(model.Say("Looking."), model.Shell("true")), model.Say("Three rows were quoted twice."))
	s.Submit("why does it fail")
	s.Wait("its last answer", func() bool { return strings.Contains(private(s, "answer"), `"Three rows were quoted twice."`) })
	s.WaitTurnOver()
	s.Lacks("the roster", s.Peer.Run("panetalk", "roster", "--json").OK().Stdout, "quoted twice")
}

func dialogSaysWhatItAsks(s *Session) {
	next := model.NewGate()
	s.Model.Queue(s.V.Approval.Step, model.Say("approved").After(next))
	s.Submit("ask me first")
	s.WaitFor(s.V.Approval.Yes)
	s.Wait("the dialog's question", func() bool { return strings.Contains(private(s, "activity"), "touch asked") })
	s.Pick(s.V.Selected, s.V.Approval.Yes, next.Reached)
	next.Release()
	s.WaitTurnOver()
	s.Lacks("the question at rest", private(s, "activity"), "touch")
}

func editedFilesAreListed(s *Session) {
	real := s.W.Mkdir(s.Dir + "/real")
	if err := os.Symlink("real", s.Dir+"/link"); err != nil {
		s.T.Fatal(err)
	}
	s.W.Write(s.Dir+"/plain", "no folder")
	here := either(s.V.WritesAbsolute, s.Dir+"/", "")
	steps := []model.Step{s.V.Write(s.Dir + "/link/a b.txt"), s.V.Write(here + "real/c.txt")}
	if s.V.OpenSandbox == nil { // in a sandbox, a write that fails opens a dialog
		steps = append(steps, s.V.Write(here+"plain/fails.txt"))
	}
	s.Turn("write two files", steps...)
	if got, want := s.Entry().Files, []string{real + "/c.txt", real + "/a b.txt"}; !slices.Equal(got, want) {
		s.T.Errorf("its files are %q, want %q", got, want)
	}
}

func givenNameResolves(s *Session) {
	s.Turn("start on the parser")
	s.Submit(s.V.Rename + " lexer-work")
	if s.V.JoinsAtFirstPrompt { // only its hooks can look
		s.Turn("go on")
	}
	s.Wait("its name", func() bool { return s.Entry().HarnessName == "lexer-work" })
	sent := s.SendFrom(s.W.Person(), "lexer-work", "by your name", "--priority", hub.Info)
	if title := s.Entry().Title; sent.To != s.Address || title != "lexer-work" {
		s.T.Errorf("its title is %q, and mail for its name went to %s", title, sent.To)
	}
	s.Turn("something else entirely")
	s.ReadOnce(sent.ID)
	s.Has("the title after another prompt", s.Entry().Title, "lexer-work")
}

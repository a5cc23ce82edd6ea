package hub_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/testkit/rig"
)

func TestAFullDiskRefusesNewMailAndGivesUpTheOld(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	got := w.InNamespace(`
		mkdir -p "$PANETALK_HOME"; mount -t tmpfs -o size=256k tmpfs "$PANETALK_HOME"
		panetalk join --name me
		panetalk send me before
		cat /dev/zero >"$PANETALK_HOME/filler" || true
		panetalk send --json me during || echo "exit $?"
		panetalk inbox
		panetalk inbox
		rm "$PANETALK_HOME/filler"
		panetalk send me after
		panetalk inbox`).OK().Says("exit 6", `"outcome":"not-delivered"`, "is full", "> after")
	if strings.Count(got.Stdout, "> before") != 1 || strings.Contains(got.Stdout, "> during") {
		t.Error(got)
	}
}

func TestAReadOnlyFolderCanBeLookedAtAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	got := w.InNamespace(`
		panetalk join --name me
		panetalk send me kept
		mount --bind -o ro "$PANETALK_HOME" "$PANETALK_HOME"
		panetalk send me refused || echo "send $?"
		panetalk inbox || echo "inbox $?"
		panetalk inbox --peek; panetalk roster
		umount "$PANETALK_HOME"
		panetalk inbox --json`).OK().Says("send 6", "inbox 6", "is read-only", "> kept", `"body":"kept"`, `"repeat":false`)
	if strings.Contains(got.Stdout, "refused") {
		t.Error(got)
	}
}

func TestWithNoWatchesLeftAReaderPolls(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"max_inotify_instances", "max_inotify_watches"} {
		rig.New(t).InNamespace(`
			echo 0 >/proc/sys/user/` + limit + `
			panetalk join --name me
			panetalk send me first
			panetalk inbox --follow >got &
			until grep -q first got; do sleep 0.01; done
			panetalk send me second
			until grep -q second got; do sleep 0.01; done
			kill $!`).OK()
	}
}

func TestASandboxedCommandIsItsAgentAndNeverAPerson(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.InNamespace("true", "--pid", "--fork", "--mount-proc")
	sandbox := []string{"unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"}
	var me hub.Agent
	w.Join("ann").Run("panetalk", "where", "--json").OK().JSON(&me)
	w.Env(naming.AgentEnvVar + "=" + me.Address).Run(append(sandbox, "panetalk", "where")...).OK().Says("ann (" + me.Address)
	w.Person().Run(append(sandbox, "panetalk", "pause", "--all")...).Exits(4)
	w.Run(append(sandbox, "panetalk", "roster")...).OK().Says("unknown") // what cannot be checked is not offline
}

func TestTornAndForeignFilesHoldNothingUp(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	me := w.Join("me")
	w.Run("panetalk", "send", "me", "torn in two").OK()
	torn := must(filepath.Glob(w.Hub + "/mail/agent*/queue/*"))(t)[0]
	w.Run("panetalk", "send", "me", "whole").OK()
	check(t, os.Truncate(torn, int64(len(w.Read(torn))-3)))
	for _, folder := range []string{filepath.Dir(torn), "agents", "days", "open", "names/me", "tmp"} {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(w.Hub, folder)
		}
		for _, name := range []string{".DS_Store", "notes.txt", "copy.json", "1.2.3.4"} {
			w.Write(filepath.Join(folder, name), "{\"address\":\x00")
		}
	}
	for _, lagging := range must(filepath.Glob(w.Hub + "/mail/*/*.lock"))(t) {
		w.Write(lagging, "\xff\xfe torn")
	}
	w.Run("panetalk", "send", "me", "later").OK()
	w.Run("panetalk", "roster").OK().Says("me")
	got := me.Run("panetalk", "inbox").OK()
	if first, second := strings.Index(got.Stdout, "> whole"), strings.Index(got.Stdout, "> later"); first < 0 || second < first || strings.Contains(got.Stdout, "torn") {
		t.Error(got)
	}
	w.Run("panetalk", "log", "--problems").OK().Says("set aside")
	if kept := must(filepath.Glob(w.Hub + "/damaged/*"))(t); len(kept) != 1 {
		t.Errorf("set aside: %v", kept)
	}
}

func snapshot(t *testing.T, dir string) (listing string) {
	t.Helper()
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		info := must(entry.Info())(t)
		if entry.Type() != fs.ModeSymlink && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v", path, info.Mode())
		}
		listing += path + info.ModTime().String() + "\n"
		return err
	}))
	return listing
}

func TestTheFolderIsPrivateAndANewerOneIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	check(t, os.MkdirAll(w.Hub, 0o755))
	check(t, os.Chmod(w.Hub, 0o755))
	w.Sh("umask 0; panetalk join --name me && panetalk send --key k me hello && panetalk inbox").OK()
	check(t, os.WriteFile(w.Hub+"/format", []byte("2\n"), 0o600))
	before := snapshot(t, w.Hub)
	for _, command := range []string{"send me hi", "inbox", "roster", "join --name x", "status"} {
		w.Sh("panetalk "+command).Exits(6).Says("format 2", "upgrade")
	}
	if snapshot(t, w.Hub) != before {
		t.Error("the folder was changed")
	}
}

func TestAFrozenReaderIsNamedAndHoldsUpNoSender(t *testing.T) {
	h, w := openHub(t, "")
	h.Store().Timeout = disk.AtMost(50 * time.Millisecond)
	me := plugged(t, h, "me")
	id := idOf(t, person(h), letterTo("me", strings.Repeat("more than a pipe holds\n", 20000)))
	frozen := w.Env(naming.AgentEnvVar+"="+me.Address()).Command("panetalk", "inbox")
	unread := must(frozen.StdoutPipe())(t)
	check(t, frozen.Start())
	must(unread.Read(make([]byte, 1)))(t)
	check(t, frozen.Process.Signal(syscall.SIGSTOP))

	idOf(t, person(h), letterTo("me", "second"))
	_, err := me.Read(0, func([]hub.Message) error { return nil })
	if codeOf(err) != "busy" || !strings.Contains(err.Error(), strconv.Itoa(frozen.Process.Pid)) {
		t.Errorf("a second reader got: %v", err)
	}
	check(t, frozen.Process.Kill())
	_ = frozen.Wait()
	h.Store().Timeout = disk.AtMost(rig.Timeout)
	if got := readAll(t, me.Caller); len(got) != 2 || got[0].ID != id || !got[0].Repeat || got[1].Repeat {
		t.Errorf("after its death: %d messages", len(got))
	}
}

func TestAClosedPipeLeavesTheMailWaiting(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	readEnd, writeEnd, err := os.Pipe()
	check(t, err)
	check(t, readEnd.Close())
	defer writeEnd.Close()
	send := w.Command("panetalk", "send", "script://"+identity.UserName()+"@server", "kept")
	send.Stdout = writeEnd
	check(t, send.Run()) // it was sent, and a failure would have it sent again
	var complaint bytes.Buffer
	inbox := w.Command("panetalk", "inbox")
	inbox.Stdout, inbox.Stderr = writeEnd, &complaint
	if err := inbox.Run(); err == nil || !strings.Contains(complaint.String(), "could not be written") {
		t.Errorf("%v: %s", err, &complaint)
	}
	w.Run("panetalk", "inbox").OK().Says("> kept", "repeat")
}

func TestTwoWaitingReadersShareTheMail(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	me := w.Join("me")
	one, two := me.Start("panetalk", "inbox", "--follow", "--json"), me.Start("panetalk", "inbox", "--follow", "--json")
	for i := range 20 {
		w.Run("panetalk", "send", "me", "n"+strconv.Itoa(i)).OK()
	}
	rig.Wait(t, "the last message", func() bool { return strings.Contains(one.Stdout()+two.Stdout(), `"n19"`) })
	if both := one.Stdout() + two.Stdout(); strings.Count(both, "\n") != 20 || strings.Contains(both, `"repeat":true`) {
		t.Error(both)
	}
}

func TestALongPathWithSpacesWorks(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Setenv("PANETALK_HOME", filepath.Join(w.Root, strings.Repeat(strings.Repeat("a b'", 50)+"/", 4)))
	w.Sh("panetalk join --name me; panetalk inbox --wait 1m & panetalk send me far; wait").OK().Says("> far")
}

func TestAClockJumpExpiresAndPrunesNothing(t *testing.T) {
	h, _ := openHub(t, "")
	me := plugged(t, h, "me")
	// The wall clock said this a moment ago, and has since been set a year ahead.
	then := clock.Now()
	then.Wall = then.Wall.AddDate(-1, 0, 0)
	header := mailbox.Header{ID: mailbox.Prefix + naming.Random(), Sent: then, TTL: time.Hour}
	check(t, post(h, me, header, "early"))
	idOf(t, person(h), letterTo("me", "late"))
	history := h.Store().Mail.DayFile(then.Wall.Format(time.DateOnly), "log.jsonl")
	check(t, os.MkdirAll(filepath.Dir(history), 0o700))
	check(t, os.WriteFile(history, nil, 0o600))
	h.Store().Mail.Prune(h.Store().Retention(), 128)
	if state := must(me.Trace(header.ID))(t).State; state != mailbox.ReceiptAccepted {
		t.Errorf("the message is %s", state)
	}
	if got := readAll(t, me.Caller); len(got) != 2 || got[0].Body != "early" {
		t.Errorf("got %+v", got)
	}
	must(os.Stat(history))(t)

	// Once enough days have really gone by, the oldest goes whole.
	for day := range 31 {
		check(t, os.MkdirAll(h.Store().Mail.DayFile(time.Now().AddDate(0, 0, -day).UTC().Format(time.DateOnly), ""), 0o700))
	}
	h.Store().Mail.Prune(h.Store().Retention(), 128)
	if _, err := os.Stat(history); err == nil || len(h.Store().Mail.Days()) != 31 {
		t.Errorf("days left: %v", h.Store().Mail.Days())
	}
}

func TestUpkeepRemovesOnlyItsOwnLeftovers(t *testing.T) {
	h, w := openHub(t, "")
	longAgo := time.Now().AddDate(0, 0, -1)
	kept := map[string]bool{"tmp/notes.txt": true, "open/notes.txt": true, "tmp/.new-" + naming.Random(): false, "open/m_" + naming.Random(): false}
	for name := range kept {
		w.Write(filepath.Join(w.Hub, name), "old")
		check(t, os.Chtimes(filepath.Join(w.Hub, name), longAgo, longAgo))
	}
	delivery.Cleanup(h.Store())
	for name, want := range kept {
		if _, err := os.Stat(filepath.Join(w.Hub, name)); (err == nil) != want {
			t.Errorf("%s: want kept %v, got %v", name, want, err)
		}
	}
}

func TestAReusedPidRevivesNobody(t *testing.T) {
	h, _ := openHub(t, "")
	r := *plugged(t, h, "old").Identity().Self
	r.Process.Start--
	check(t, h.Store().Agents.Save(&r, true))
	if identity.State(h.Store(), &r) != hub.Offline || h.Caller().Address() == r.Address {
		t.Errorf("it is %s, and the caller is %s", identity.State(h.Store(), &r), h.Caller().Address())
	}
}

func TestOnlyAgentsLongGoneWithNoMailAreForgotten(t *testing.T) {
	h, _ := openHub(t, "")
	longAgo := time.Now().AddDate(0, -2, 0)
	for name, forgotten := range map[string]bool{"live": false, "owed": false, "gone": true} {
		r := *plugged(t, h, name).Identity().Self
		if name != "live" {
			r.Process.Start--
		}
		r.Joined = clock.Moment{Wall: longAgo}
		check(t, h.Store().Agents.Save(&r, false))
		if name == "owed" {
			idOf(t, person(h), letterTo(name, "waits"))
			check(t, os.Chtimes(h.Store().MailboxDir(&r), longAgo, longAgo))
		}
		if delivery.ForgetIfStale(h.Store(), naming.MailboxName(r.Address)); h.Store().Agents.ByAddress(r.Address) == nil != forgotten {
			t.Errorf("%s: forgotten is %v", name, !forgotten)
		}
	}
}

package store

import (
	"path/filepath"
	"slices"
	"strings"

	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/keystrokes"
	"panetalk/hub/store/launches"
)

func (h *Store) file(name ...string) string {
	return filepath.Join(append([]string{h.dir}, name...)...)
}

func (h *Store) agentFile(r *directory.Record, name string) string {
	return h.Mail.MailboxFile(naming.MailboxName(r.Address), name)
}

// jsonFiles returns the paths of the records in a folder.
func jsonFiles(dir string) ([]string, error) {
	paths, err := disk.Names(dir)
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasSuffix(path, ".json") }), err
}

// HomeFile is written once, when the hub is made.
func (h *Store) HomeFile() string { return h.file("home.json") }

// MailboxDir holds an agent's queue and all its other files.
func (h *Store) MailboxDir(r *directory.Record) string { return h.agentFile(r, "") }

// AskFile is locked while an agent waits for the answer to a message.
func (h *Store) AskFile(r *directory.Record, id string) string { return h.agentFile(r, "ask."+id) }

// GrantsFile holds what a person has allowed a sender.
func (h *Store) GrantsFile(from *directory.Record) string { return h.agentFile(from, "grants.json") }

// PendingInstructionsFile lists the messages that a person has told a sender to send, and that it has not sent yet.
func (h *Store) PendingInstructionsFile(from *directory.Record) string {
	return h.agentFile(from, "deferred.json")
}

// RecordOutgoing records a message whose text has yet to be shown to the agent's user.
func (h *Store) RecordOutgoing(r *directory.Record, id string) {
	_ = disk.Replace(filepath.Join(h.agentFile(r, "outgoing"), id), nil) // the message has gone; the log has it in any case
}

// TakeOutgoing returns the ids that [Store.RecordOutgoing] has listed, and forgets them.
func (h *Store) TakeOutgoing(r *directory.Record) (ids []string) {
	for _, path := range disk.Paths(h.agentFile(r, "outgoing")) {
		ids = append(ids, filepath.Base(path))
		disk.Discard(path)
	}
	return ids
}

// TurnFile holds the state that an agent's automatic replies depend on.
func (h *Store) TurnFile(r *directory.Record) string { return h.agentFile(r, "turn.json") }

// LockTurn is held while a [Store.TurnFile] changes, or is acted on.
func (h *Store) LockTurn(r *directory.Record) (*disk.Lock, error) {
	return disk.Acquire(h.agentFile(r, "turn.lock"), h.Timeout)
}

// PingFile is there while doctor waits for an agent's plugin to answer.
func (h *Store) PingFile(r *directory.Record) string { return h.agentFile(r, "ping") }

// StallFile holds the refusal that an agent is stalled on.
func (h *Store) StallFile(r *directory.Record) string { return h.agentFile(r, "stall.json") }

// LockReader keeps other readers off a mailbox.
func (h *Store) LockReader(r *directory.Record) (*disk.Lock, error) {
	return disk.Acquire(h.agentFile(r, "reader.lock"), h.Timeout)
}

// LockSender guards a sender's keys, rates, grants and answers. Another machine's scripts
// share a mailbox's name with ours, and have a lock of their own.
func (h *Store) LockSender(r *directory.Record) (*disk.Lock, error) {
	if r.IsRemote() && !r.IsAgent() {
		return disk.Acquire(h.peerFile(r.Peer, naming.MailboxName(r.Address)+".lock"), h.Timeout)
	}
	return disk.Acquire(h.agentFile(r, "sender.lock"), h.Timeout)
}

// pausedDir holds an empty file for each paused mailbox.
func (h *Store) pausedDir() string { return h.file("paused") }

func (h *Store) pauseFile(mailboxName string) string {
	return filepath.Join(h.pausedDir(), mailboxName)
}

// PairFile holds whether a person has approved, paired or denied two agents.
func (h *Store) PairFile(name string) string { return h.file("pairs", name+".json") }

// PairFiles lists every [Store.PairFile].
func (h *Store) PairFiles() ([]string, error) { return jsonFiles(h.file("pairs")) }

// LockPairs is held while a pair's file is written, or is checked and pruned.
func (h *Store) LockPairs() (*disk.Lock, error) { return disk.Acquire(h.file("pairs.lock"), h.Timeout) }

// LockAnnouncer is held by a process for as long as it tells the person of their mail, as a status bar does.
func (h *Store) LockAnnouncer(name string) (*disk.Lock, error) {
	return disk.Acquire(h.file("announcers", naming.HashID(name)), h.Timeout)
}

// HasAnnouncer reports whether any process holds a [Store.LockAnnouncer].
func (h *Store) HasAnnouncer() bool {
	names, _ := disk.Names(h.file("announcers"))
	return slices.ContainsFunc(names, func(name string) bool { return disk.Held(h.file("announcers", name)) })
}

// LockNotices guards the count of recent notices outside a multiplexer. That count is the lock's data.
func (h *Store) LockNotices() (*disk.Lock, error) {
	return disk.Acquire(h.file("notices.lock"), h.Timeout)
}

// ThreadJournal names the journal of a thread's messages.
func ThreadJournal(id string) string { return "thread-" + naming.FileName(strings.ToLower(id)) }

// ThreadFile describes a thread.
func (h *Store) ThreadFile(id string) string { return h.file("threads", ThreadJournal(id)+".json") }

// ThreadFiles lists every [Store.ThreadFile].
func (h *Store) ThreadFiles() ([]string, error) { return jsonFiles(h.file("threads")) }

// ThreadLockFile guards a thread, and its time says when that was last active.
func (h *Store) ThreadLockFile(id string) string { return h.file("threads", ThreadJournal(id)+".lock") }

// CleanupLockFile is held by the process that runs a cleanup, and says where it stopped.
func (h *Store) CleanupLockFile() string { return h.file("sweep.lock") }

// DueLockFile is held by the process that checks all the mail that is due.
func (h *Store) DueLockFile() string { return h.file("due.lock") }

// HolderLocks opens the locks by which one plugin process holds each harness.
func (h *Store) HolderLocks() (disk.NamedLocks, error) {
	return disk.OpenNamedLocks(h.file("holders.lock"))
}

// PluginLocks opens the locks that plugins share. If it cannot, no lock can be had, and none is held.
func (h *Store) PluginLocks() disk.NamedLocks {
	locks, _ := disk.OpenNamedLocks(h.PluginFile("locks"))
	return locks
}

// PluginFile returns the path at which a plugin may keep a small file of its own. Its folder may be missing.
func (h *Store) PluginFile(name string) string { return h.file("hooks", name) }

// Keystrokes returns the record of keys that programs sent.
func (h *Store) Keystrokes() keystrokes.Store { return keystrokes.Store{Dir: h.dir} }

// Launches returns the record of what agents had a multiplexer start.
func (h *Store) Launches() launches.Store { return launches.Store{Dir: h.file("launches")} }

// TicketsDir holds a [Store.TicketFile] for each spawn under way.
func (h *Store) TicketsDir() string { return h.file("spawns") }

// TicketFile is locked by the process that makes a spawn.
func (h *Store) TicketFile(token string) string { return h.file("spawns", naming.FileName(token)) }

// TicketsLockFile is held while a spawn is checked.
func (h *Store) TicketsLockFile() string { return h.file("spawns.lock") }

// CharterFile holds the text that a person approved for a relay.
func (h *Store) CharterFile(relay string) string { return h.file("charters", naming.HashID(relay)) }

// A RelayDir holds what has happened in one relay.
type RelayDir string

// RelayDir returns the folder of a relay, which need not exist.
func (h *Store) RelayDir(name string) RelayDir { return RelayDir(h.file("relays", name)) }

// LockFile is held by the one command that works on the relay.
func (d RelayDir) LockFile() string { return filepath.Join(string(d), "lock") }

// LedgerFile lists the relay's runs.
func (d RelayDir) LedgerFile() string { return filepath.Join(string(d), "ledger.json") }

// LogCopyFile holds the relay's log as it was when the latest leg began.
func (d RelayDir) LogCopyFile() string { return filepath.Join(string(d), "log.md") }

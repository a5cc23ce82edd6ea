package store

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"panetalk/hub/naming"
)

// A LinkDir holds the link's own files.
type LinkDir string

// LinkDir returns the link's folder, which need not exist.
func (h *Store) LinkDir() LinkDir { return LinkDir(h.file("link")) }

func (d LinkDir) file(name string) string { return filepath.Join(string(d), name) }

// KeyFile holds this machine's private key.
func (d LinkDir) KeyFile() string { return d.file("key") }

// ConfigFile holds the settings that `serve` or `join` wrote.
func (d LinkDir) ConfigFile() string { return d.file("config.json") }

// MembersFile lists the linked machines and the invitations.
func (d LinkDir) MembersFile() string { return d.file("members.json") }

// MembersLockFile is held while that list changes.
func (d LinkDir) MembersLockFile() string { return d.file("members.lock") }

// CommandLockFile is held by a command that must not run concurrently with another.
func (d LinkDir) CommandLockFile() string { return d.file("command.lock") }

// RunLockFile is held by the link's process.
func (d LinkDir) RunLockFile() string { return d.file("run.lock") }

// ReportFile holds what that process says of itself.
func (d LinkDir) ReportFile() string { return d.file("report.json") }

// LogFile takes that process's output.
func (d LinkDir) LogFile() string { return d.file("log") }

// PublishedFile says what the server has been told of this machine's agents.
func (d LinkDir) PublishedFile() string { return d.file("told.json") }

// ServerIdentityFile holds the embedded server's certificate and key.
func (d LinkDir) ServerIdentityFile() string { return d.file("server.pem") }

// ServerDir is the embedded server's store.
func (d LinkDir) ServerDir() string { return d.file("server") }

// PartsFile holds what has come so far of a large batch from the machine with a key's id.
func (d LinkDir) PartsFile(keyID string) string { return d.file("parts-" + keyID) }

// Clear removes all but the locks, which may be held.
func (d LinkDir) Clear() error {
	files, err := os.ReadDir(string(d))
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".lock") {
			err = cmp.Or(err, os.RemoveAll(d.file(file.Name())))
		}
	}
	return err
}

func (h *Store) peerFile(peer, name string) string {
	return h.file("peers", "of", naming.FileName(peer), name)
}

// PeersFile lists the linked machines.
func (h *Store) PeersFile() string { return h.file("peers", "peers.json") }

// PeerDir holds all that is kept about one linked machine, except its agents' records and its outbox.
func (h *Store) PeerDir(peer string) string { return h.peerFile(peer, "") }

// PeerProgressFile says how far each machine has received the other's outbox.
func (h *Store) PeerProgressFile(peer string) string { return h.peerFile(peer, "marks.json") }

// PeerAgentsDir has an entry for each of a machine's agents, to count them by.
func (h *Store) PeerAgentsDir(peer string) string { return h.peerFile(peer, "agents") }

// PeerAgentFile is the entry of a mailbox in [Store.PeerAgentsDir].
func (h *Store) PeerAgentFile(peer, mailboxName string) string {
	return filepath.Join(h.PeerAgentsDir(peer), mailboxName)
}

// PeerQueriesDir holds the [Store.PeerQueryFiles] of each query to a machine.
func (h *Store) PeerQueriesDir(peer string) string { return h.peerFile(peer, "queries") }

// PeerQueryFiles returns the lock that is held while a query waits, and the file that its answer goes into.
func (h *Store) PeerQueryFiles(peer, id string) (lock, answer string) {
	lock = filepath.Join(h.PeerQueriesDir(peer), naming.FileName(id))
	return lock, lock + ".json"
}

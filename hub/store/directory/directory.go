// Package directory is the agent list. It stores one record for each agent, and finds it by address, process or name without
// reading the others. The record is authoritative: an index entry counts only while the record agrees with it.
package directory

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

// A Directory is the agent list in one hub's folder.
type Directory struct{ Dir string }

// Lock is held around each change that depends on what the records say.
func (d Directory) Lock(timeout disk.Timeout) (*disk.Lock, error) {
	return disk.Acquire(filepath.Join(d.Dir, "agents.lock"), timeout)
}

func (d Directory) file(mailboxName string) string {
	return filepath.Join(d.Dir, "agents", mailboxName+".json")
}

// processFiles returns the path of a process's index entry, and then the path that the first release
// used, which can collide with that of a later process or of another computer's.
func (d Directory) processFiles(id place.ID) [2]string {
	short := filepath.Join(d.Dir, "processes", naming.FileName(id.Namespace)+"."+strconv.Itoa(id.PID))
	return [2]string{short + "." + naming.HashID(id.Boot, strconv.FormatUint(id.Start, 10)), short}
}

func (d Directory) nameFolder(name string) string {
	return filepath.Join(d.Dir, "names", naming.FileName(strings.ToLower(name)))
}

// MailboxNames names the mailbox of each record, sorted.
func (d Directory) MailboxNames() ([]string, error) {
	names, err := disk.Names(filepath.Join(d.Dir, "agents"))
	var mailboxNames []string
	for _, name := range names {
		if mailboxName, ok := strings.CutSuffix(name, ".json"); ok {
			mailboxNames = append(mailboxNames, mailboxName)
		}
	}
	slices.Sort(mailboxNames)
	return mailboxNames, err
}

// Read returns the record of a mailbox as it is stored.
func (d Directory) Read(mailboxName string) (*Record, error) {
	var record Record
	if err := disk.ReadJSON(d.file(mailboxName), &record); err != nil {
		return nil, fmt.Errorf("%s: %w", d.file(mailboxName), err)
	}
	if naming.MailboxName(record.Address) != mailboxName {
		return nil, fmt.Errorf("%s is not an agent's record", d.file(mailboxName))
	}
	record.directory = d
	if record.Peer != "" {
		record.Mirror.reach = d.Reach(record.Peer)
	}
	return &record, nil
}

// ByAddress returns the agent that has or had an address, or nil.
func (d Directory) ByAddress(address string) *Record {
	record, err := d.Read(naming.MailboxName(address))
	if err != nil {
		return nil
	}
	return d.Follow(record)
}

// Follow returns the record that took the place of one, or else that one.
func (d Directory) Follow(record *Record) *Record {
	if record.MovedTo != "" {
		if next, err := d.Read(naming.MailboxName(record.MovedTo)); err == nil {
			return next
		}
	}
	return record
}

// ByProcess returns the record that a process holds, as it is stored, or nil. One that cannot
// be read comes with no Joined, and with [AnyRole] in its BoundRoles.
func (d Directory) ByProcess(id place.ID) *Record {
	for i, file := range d.processFiles(id) {
		mailboxName, err := os.Readlink(file)
		if err != nil {
			continue
		}
		switch record, err := d.Read(mailboxName); {
		case err == nil && record.Process == id:
			return record
		case err != nil && i == 0:
			return d.salvage(mailboxName, id)
		}
	}
	return nil
}

// salvage returns what the index knows of an agent whose record is lost.
func (d Directory) salvage(mailboxName string, id place.ID) *Record {
	address := naming.AgentAddress(mailboxName)
	harness, _, _ := strings.Cut(strings.TrimPrefix(address, "agent://"), "/")
	return &Record{Address: address, Harness: harness, Process: id, BoundRoles: []string{AnyRole}, directory: d}
}

// ByName returns every agent of a name, live or not. Case does not count.
func (d Directory) ByName(name string) []*Record {
	mailboxNames, _ := disk.Names(d.nameFolder(name))
	var records []*Record
	for _, mailboxName := range mailboxNames {
		if record, err := d.Read(mailboxName); err == nil && record.MovedTo == "" && strings.EqualFold(record.Name, name) {
			records = append(records, record)
		}
	}
	return records
}

// Save stores a record. With claim, it also indexes the record by its process.
func (d Directory) Save(record *Record, claim bool) error {
	mailboxName := naming.MailboxName(record.Address)
	before, _ := d.Read(mailboxName)
	if record.Name != "" {
		if err := disk.WriteSymlink(filepath.Join(d.nameFolder(record.Name), mailboxName), mailboxName); err != nil {
			return err
		}
	}
	if err := disk.Write(d.file(mailboxName), disk.JSON(record)); err != nil {
		return err
	}
	if before != nil {
		d.unindex(before, record)
	}
	if claim {
		return cmp.Or(d.describeSystem(), disk.WriteSymlink(d.processFiles(record.Process)[0], mailboxName))
	}
	return nil
}

// Remove forgets an agent.
func (d Directory) Remove(record *Record) {
	disk.Discard(d.file(naming.MailboxName(record.Address)))
	d.unindex(record, &Record{})
}

// unindex removes the index entries that were true before and are not now.
func (d Directory) unindex(before, now *Record) {
	mailboxName := naming.MailboxName(before.Address)
	if before.Name != "" && !strings.EqualFold(before.Name, now.Name) {
		disk.Discard(filepath.Join(d.nameFolder(before.Name), mailboxName), d.nameFolder(before.Name))
	}
	for _, file := range d.processFiles(before.Process) {
		if holder, _ := os.Readlink(file); holder == mailboxName && before.Process != now.Process {
			disk.Discard(file)
		}
	}
}

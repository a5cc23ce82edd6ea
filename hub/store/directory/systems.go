package directory

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

// A system is one boot and pid namespace that has used the hub. A process can
// check on others only in its own, so the rest is inferred from these.
type system struct {
	Boot string `json:"boot"`
	Host string `json:"host"`           // a digest of [place.ComputerID]
	Kind string `json:"kind,omitempty"` // of a container: a digest of what stays the same when it restarts
	Init uint64 `json:"init,omitempty"` // when its first process started, since a namespace's number is used again
	Home bool   `json:"home,omitempty"` // a person has taken over a shell in this container
}

var thisSystem = sync.OnceValue(func() system {
	here := place.CurrentNamespace()
	s := system{Boot: here.Boot, Host: naming.HashID(place.ComputerID())}
	if first, err := place.Find(1); err == nil && here.InContainer() {
		users, _ := os.ReadFile("/proc/self/uid_map")
		s.Kind, s.Init = naming.HashID(s.Host, string(users), first.Name), first.Start
	}
	return s
})

// SystemName is a file name for a process's boot and pid namespace.
func SystemName(id place.ID) string { return naming.HashID(id.Boot, id.Namespace) }

func (d Directory) systemFile(id place.ID) string {
	return filepath.Join(d.Dir, "systems", SystemName(id))
}

func (d Directory) system(id place.ID) (s system, found bool) {
	err := disk.ReadJSON(d.systemFile(id), &s)
	return s, err == nil
}

// describeSystem stores this system's description, unless it is there.
func (d Directory) describeSystem() error {
	if stored, found := d.system(place.CurrentNamespace()); place.Boot() == "" || found && stored.Init == thisSystem().Init {
		return nil
	}
	return disk.Write(d.systemFile(place.CurrentNamespace()), disk.JSON(thisSystem()))
}

// Life is [place.ID.Liveness] with what the hub knows of other systems. Another computer's process is never considered dead. One
// in a container is, once the container has been restarted, or if the container's host sees no such process.
func (d Directory) Life(id place.ID) place.Liveness {
	life, here := id.Liveness(), place.CurrentNamespace()
	switch {
	case d.Dir == "" || id.Boot == "" || place.Boot() == "":
	case id.Boot != here.Boot:
		if other, found := d.system(id); found && other.Host != thisSystem().Host {
			return place.Unknown
		}
	case id.Namespace == here.Namespace:
	case !here.InContainer():
		if !slices.ContainsFunc(place.Processes(), func(p place.Process) bool { return p.MayMatchContainerID(id) }) {
			return place.Dead
		}
	case d.sameContainer(id) && d.endedBeforeUs(id):
		return place.Dead
	}
	return life
}

func (d Directory) sameContainer(id place.ID) bool {
	other, found := d.system(id)
	return found && other.Kind != "" && other.Kind == thisSystem().Kind
}

// endedBeforeUs distinguishes an earlier run of this container from an identical container that is still running.
func (d Directory) endedBeforeUs(id place.ID) bool {
	if other, _ := d.system(id); other.Init > thisSystem().Init {
		return false
	}
	fd, err := unix.Open(d.systemFile(id)+".lock", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return os.IsNotExist(err)
	}
	defer unix.Close(fd)
	return unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) == nil
}

var showAlive sync.Once

// ShowAlive proves to other containers that this one runs, for as long as this process or a
// program that it execs does. Outside a container it does nothing.
func (d Directory) ShowAlive() {
	if !place.CurrentNamespace().InContainer() {
		return
	}
	showAlive.Do(func() {
		const clearOfScripts = 220
		fd, err := unix.Open(d.systemFile(place.CurrentNamespace())+".lock", unix.O_RDONLY|unix.O_CREAT|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return
		}
		defer unix.Close(fd)
		if unix.Flock(fd, unix.LOCK_SH) == nil {
			_, _ = unix.FcntlInt(uintptr(fd), unix.F_DUPFD, clearOfScripts) // the copy holds the lock, also through exec
		}
	})
}

// homeFile is a link to the boot and pid namespace in which the hub was first used since the last boot.
func (d Directory) homeFile() string { return filepath.Join(d.Dir, "namespace") }

func (d Directory) home() (id place.ID) {
	link, _ := os.Readlink(d.homeFile())
	id.Boot, id.Namespace, _ = strings.Cut(link, " ")
	return id
}

// LastBoot returns the boot in which the hub was last used outside a sandbox, or "".
func (d Directory) LastBoot() string { return d.home().Boot }

// OutsideSandbox reports whether a person can be here, as opposed to a sandbox: in the kernel's own pid
// namespace, in the container that first used the hub or a restart of it, or in one that a person took over.
func (d Directory) OutsideSandbox() bool {
	here, home := place.CurrentNamespace(), d.home()
	switch {
	case place.Boot() == "":
		return !here.InContainer() || here.Namespace == home.Namespace
	case home == here:
		return true
	case home.Boot == here.Boot && here.InContainer():
		own, _ := d.system(here)
		return own.Home && own.Init == thisSystem().Init || d.sameContainer(home)
	}
	return d.describeSystem() == nil && disk.WriteSymlink(d.homeFile(), here.Boot+" "+here.Namespace) == nil || !here.InContainer()
}

// MakeHome has [Directory.OutsideSandbox] accept this container.
func (d Directory) MakeHome() error {
	own := thisSystem()
	own.Home = true
	return disk.Write(d.systemFile(place.CurrentNamespace()), disk.JSON(own))
}

// HasEnded reports whether a [SystemName] is that of one of this computer's earlier boots.
func (d Directory) HasEnded(name string) bool {
	var s system
	return disk.ReadJSON(filepath.Join(d.Dir, "systems", name), &s) == nil &&
		place.Boot() != "" && s.Boot != place.Boot() && s.Host == thisSystem().Host
}

package rig

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// worldMark names the world in the environment of all that it starts, so that
// daemons and orphans can be told from every other process of the machine.
const worldMark = "RIG_WORLD"

// Processes lists the live processes that the world started, directly or not.
func (w *World) Processes() (pids []int) {
	mark := worldMark + "=" + w.Root
	add := func(text string) {
		if pid, err := strconv.Atoi(text); err == nil && pid != os.Getpid() {
			pids = append(pids, pid)
		}
	}
	if runtime.GOOS == "linux" {
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
			if bytes.Contains(env, []byte(mark+"\x00")) {
				add(entry.Name())
			}
		}
		return pids
	}
	ps := exec.Command("/bin/ps", "-xEww", "-o", "pid=,command=")
	ps.Env = []string{}
	out, _ := ps.Output()
	for line := range strings.Lines(string(out)) {
		if strings.Contains(strings.TrimSpace(line)+" ", mark+" ") {
			add(strings.Fields(line)[0])
		}
	}
	return pids
}

// destroy ends the world's processes, each by its id, and removes its files.
func (w *World) destroy() (err error) {
	defer worlds.Delete(w)
	eventually(func() bool {
		pids := w.Processes()
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if len(pids) > 0 {
			err = fmt.Errorf("processes %v would not end", pids)
		} else {
			err = removeAll(w.Root)
		}
		return err == nil
	})
	return err
}

// removeAll also removes folders that a test made read-only.
func removeAll(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}

// writeFile holds off forks while it writes: a child that inherited the open
// file would make a script fail to start, with "text file busy".
func writeFile(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if strings.HasPrefix(text, "#!") {
		return os.WriteFile(path, []byte(text), 0o700)
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

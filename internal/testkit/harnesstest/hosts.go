// Package harnesstest runs the real harnesses in a test's world,
// against a scripted model.
//
//	w := rig.New(t)
//	hosts := harnesstest.New(t, w) // commands on PATH, settings in HOME
//	w.Run("panetalk", "install", "--yes").OK()
//	a := hosts.Start(harnesstest.Pi, harnesstest.Options{Window: "billing"})
//	request := a.Turn("list the files", model.Shell("ls"))
//
// Judge by what the model was sent ([Agent.Model]) and by what the conversation
// file holds ([Agent.Conversation]). Each harness runs in its default permission
// and sandbox mode. install.sh, in this folder, installs the pinned copies.
package harnesstest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/BurntSushi/toml"

	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// Kinds lists the harnesses.
var Kinds = slices.Sorted(maps.Keys(drivers))

func (k Kind) driver() driver { return drivers[k] }

// Variants lists the ways to run the harness. The first is its default.
func (k Kind) Variants() []Variant {
	variants := k.driver().variants()
	for i := range variants {
		variants[i].Kind = k
	}
	return variants
}

// Variants lists the variants of all harnesses.
func Variants() (all []Variant) {
	for _, kind := range Kinds {
		all = append(all, kind.Variants()...)
	}
	return all
}

// Hosts are the harnesses, set up in one world.
type Hosts struct {
	// Model serves them all. An agent that the test did not start itself, as from
	// panetalk spawn, uses Model.Script("").
	Model *model.Server

	t       testing.TB
	w       *rig.World
	started int
	trusted sync.Map // agents may be resumed side by side
}

// New puts the harnesses on the world's PATH, and their settings in its HOME.
// It starts the world's tmux server. All that they start is ended with the test.
func New(t testing.TB, w *rig.World) *Hosts {
	t.Helper()
	rig.SkipIfShort(t, "it runs a real harness")
	if _, err := installFolder(); err != nil {
		t.Fatalf("the test harnesses are not installed: run %s (%v)", installer, err)
	}
	h := &Hosts{Model: model.Start(t), t: t, w: w}
	t.Cleanup(h.stop)
	for _, program := range h.glob(installed("bin/*")) {
		w.Link(filepath.Base(program), program)
	}
	h.setenv("SHELL", filepath.Join(w.Bin, "bash"))
	// Whatever a harness would fetch from outside, the model server refuses.
	h.setenv("HTTPS_PROXY", h.Model.URL)
	h.setenv("NO_PROXY", "127.0.0.1,localhost")
	for _, kind := range Kinds {
		kind.driver().prepare(h)
	}
	return h
}

// Settings is part of a harness's settings file, JSON or TOML alike.
type Settings = map[string]any

// Configure merges settings into a harness's settings file, and returns its path.
// Call it before panetalk install: it drops the file's comments.
func (h *Hosts) Configure(kind Kind, settings Settings) string {
	h.t.Helper()
	return h.merge(kind.driver().settings(), settings)
}

func (h *Hosts) merge(file string, settings Settings) string {
	h.t.Helper()
	path := h.home(file)
	decode, encode := json.Unmarshal, json.Marshal
	if filepath.Ext(path) == ".toml" {
		decode, encode = toml.Unmarshal, toml.Marshal
	}
	all := Settings{}
	if old := h.w.Read(path); old != "" {
		h.must(decode([]byte(old), &all))
	}
	overlay(all, settings)
	text, err := encode(all)
	h.must(err)
	h.must(os.Rename(h.w.Write(path+".new", string(bytes.TrimSpace(text))+"\n"), path))
	return path
}

func overlay(base, more Settings) {
	for key, value := range more {
		old, wasTable := base[key].(Settings)
		if table, isTable := value.(Settings); isTable && wasTable {
			overlay(old, table)
		} else {
			base[key] = value
		}
	}
}

// untrusted reports, once, that a harness has yet to be told to trust a folder.
func (h *Hosts) untrusted(kind Kind, dir string) bool {
	_, told := h.trusted.LoadOrStore(string(kind)+dir, true)
	return !told
}

// setenv also reaches new panes, should the tmux server be running already.
func (h *Hosts) setenv(key, value string) {
	h.w.Setenv(key, value)
	h.w.Tmux().Run("set-environment", "-g", key, value)
}

func (h *Hosts) home(path string) string { return filepath.Join(h.w.Home, path) }

const installer = "internal/testkit/harnesstest/install.sh"

// installFolder asks the installer for the folder of the versions to test. It fails unless they are installed.
var installFolder = sync.OnceValues(func() (string, error) {
	ask := exec.Command(filepath.Join(rig.Checkout(), installer), "--folder")
	ask.Env = append(os.Environ(), "XDG_CACHE_HOME="+filepath.Dir(rig.Cache()))
	out, err := ask.Output()
	if err != nil {
		return "", err
	}
	folder := string(bytes.TrimSpace(out))
	_, err = os.Stat(filepath.Join(folder, "complete"))
	return folder, err
})

func installed(path string) string {
	folder, _ := installFolder() // New has reported its error
	return filepath.Join(folder, path)
}

func (h *Hosts) glob(pattern string) []string {
	paths, err := filepath.Glob(pattern)
	h.must(err)
	return paths
}

func (h *Hosts) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal("harness: ", err)
	}
}

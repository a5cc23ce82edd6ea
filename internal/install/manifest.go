package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"panetalk/internal/install/edit"
	"panetalk/internal/install/setup"
)

// manifestVersion rises only when an older installer would undo a manifest wrongly.
const manifestVersion = 1

// A manifest lists what the installer wrote. There are two: the prefix's, which several users may share, and each user's
// own, for the edits to their harnesses and multiplexers.
type manifest struct {
	Version int     `json:"version"`
	Parts   []*part `json:"parts"`
	// Folders were created by the installer, and are removed when they are empty again.
	Folders []string `json:"folders"`
	// Root is the prefix, or the home folder, in which the manifest was written.
	Root string `json:"root,omitempty"`

	origin string // the Root from which it was copied or moved, if it was
	path   string
	mode   fs.FileMode
}

// A part is all that was done for one integration, or for the prefix.
type part struct {
	Name    string        `json:"name"`
	Prefix  string        `json:"prefix"`
	Records []edit.Record `json:"records"`
}

func prefixManifest(env setup.Env) (*manifest, error) {
	m, err := load(env.Libexec("manifest.json"), 0o644)
	if err != nil {
		return nil, err
	}
	m.relocate(env.Prefix)
	p := m.part(prefixPart)
	p.Records = slices.DeleteFunc(p.Records, func(r edit.Record) bool {
		return !strings.HasPrefix(filepath.Clean(r.Path), strings.TrimSuffix(env.Prefix, "/")+"/")
	})
	return m, nil
}

func userManifest(env setup.Env) (*manifest, error) {
	m, err := load(filepath.Join(env.Dir("XDG_DATA_HOME", ".local/share"), "panetalk", "installed.json"), 0o600)
	if err == nil {
		m.relocate(filepath.Clean(env.Home))
	}
	return m, err
}

// relocate makes a manifest that was copied, moved or synced describe the files beside it, and not the originals.
func (m *manifest) relocate(root string) {
	from := cmp.Or(m.Root, m.inferRoot(root))
	m.Root = root
	if from == root {
		return
	}
	m.origin = from
	move := func(path *string) bool {
		rest, below := strings.CutPrefix(*path+"/", from+"/")
		if below {
			*path = filepath.Join(root, rest)
		}
		return below
	}
	for _, p := range m.Parts {
		move(&p.Prefix)
		p.Records = slices.DeleteFunc(p.Records, func(r edit.Record) bool { return r.Kind == setup.KindCommand }) // it ran elsewhere
		for i := range p.Records {
			move(&p.Records[i].Path)
		}
	}
	var folders []string
	for _, dir := range m.Folders {
		if move(&dir) {
			folders = append(folders, dir)
		}
	}
	m.Folders = folders
}

// inferRoot finds the root of a manifest from release 0.1.0, which names none, by a path that the installer always makes.
func (m *manifest) inferRoot(root string) string {
	for _, r := range m.part(prefixPart).Records {
		if from, found := strings.CutSuffix(r.Path, "/bin/panetalk"); found {
			return cmp.Or(from, "/")
		}
	}
	for _, dir := range m.Folders {
		if from, found := strings.CutSuffix(dir, strings.TrimPrefix(filepath.Dir(m.path), root)); found && from != "" {
			return from
		}
	}
	return root
}

func load(path string, mode fs.FileMode) (*manifest, error) {
	m := &manifest{Version: manifestVersion, path: path, mode: mode}
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return m, nil
	}
	if err != nil {
		return nil, err
	}
	if err = json.Unmarshal(data, m); err == nil && slices.Contains(m.Parts, nil) {
		err = errors.New("a part is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("the record of the last install, %s, is damaged: %w\nmove it away, and install again", path, err)
	}
	if m.Version > manifestVersion {
		return nil, fmt.Errorf("%s was written by a newer panetalk: use that one", path)
	}
	return m, nil
}

// part returns the part of that name, which is empty if nothing was done for it.
func (m *manifest) part(name string) *part {
	i := slices.IndexFunc(m.Parts, func(p *part) bool { return p.Name == name })
	if i < 0 {
		i, m.Parts = len(m.Parts), append(m.Parts, &part{Name: name})
	}
	return m.Parts[i]
}

// save writes the manifest if it has changed. An empty one is removed, with its folders.
func (m *manifest) save() error {
	stored := *m
	stored.Parts = slices.DeleteFunc(slices.Clone(m.Parts), func(p *part) bool { return len(p.Records) == 0 })
	if len(stored.Parts) == 0 {
		if err := os.Remove(m.path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		for _, dir := range m.Folders {
			edit.RemoveUnfinished(dir)
		}
		m.prune()
		return nil
	}
	if err := m.mkdir(filepath.Dir(m.path)); err != nil {
		return err
	}
	stored.Folders = m.Folders
	data, err := json.MarshalIndent(stored, "", "\t")
	if old, _ := os.ReadFile(m.path); err != nil || bytes.Equal(old, data) {
		return err
	}
	return edit.Replace(m.path, data, m.mode)
}

func (m *manifest) mkdir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := m.mkdir(filepath.Dir(dir)); err != nil {
		return err
	}
	if !slices.Contains(m.Folders, dir) {
		m.Folders = append(m.Folders, dir)
	}
	if err := os.Mkdir(dir, 0o755); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

// prune removes the folders that were made and are empty, children first.
func (m *manifest) prune() {
	slices.Sort(m.Folders)
	for i, dir := range slices.Backward(m.Folders) {
		if err := syscall.Rmdir(dir); err == nil || errors.Is(err, os.ErrNotExist) {
			m.Folders = slices.Delete(m.Folders, i, i+1)
		}
	}
}

// Package setup lets a plugin declare how it is installed into its harness or multiplexer.
//
// A plugin declares an [Integration], whose edits are plain data. The installer does the rest in the same way for every
// one: it shows the edits, asks, makes all of them or none, records them, replaces them on an upgrade, reports on them for
// doctor, and undoes them. It overwrites no file that it did not write, and leaves alone a settings file that it cannot
// parse.
//
// An agent may outlive an uninstall, so a hook should do nothing once its
// program is gone: see [Env.Hook].
package setup

import (
	"cmp"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"panetalk/internal/shellword"
)

// An Integration is a program that panetalk plugs into, such as a harness or multiplexer. Only Name is required.
type Integration struct {
	Name string // as people know it: "Claude Code"

	// Files are installed below Env.Libexec without asking, whether or not the program is found.
	Files func(Env) []Edit

	// Optional marks a plugin that no mail depends on, so doctor does not warn if it is not set up.
	Optional bool

	// Found reports whether the person uses the program.
	Found func(Env) bool

	// Edits change the program's own folders, in this order, once the person agrees. They must not depend on whether they have
	// been made already.
	Edits func(Env) []Edit

	// Summary says in a plain sentence what the edits do. It is shown when the installer asks.
	Summary string
	// Next is what is left for the person after the edits, such as a restart.
	Next string
	// UninstallNote says what an uninstall cannot remove from the program while it is running.
	UninstallNote string

	// Check is doctor's check of a program that is set up. It returns what else keeps the plugin from working, such as hooks
	// that are not trusted, or a sandbox.
	Check func(Env) []Problem

	// ApprovesWithServer reports whether the program's settings approve panetalk's MCP server as a whole, and do not mention this tool.
	ApprovesWithServer func(env Env, tool string) bool
}

// A Problem is something wrong with an integration, and how the person can fix it.
type Problem struct{ What, Fix string }

// Env holds the home folder and the install prefix.
type Env struct{ Home, Prefix string }

// Panetalk is the installed command.
func (e Env) Panetalk() string { return filepath.Join(e.Prefix, "bin", "panetalk") }

// Libexec is the installed folder of helper programs and support files, or a path in it.
func (e Env) Libexec(path ...string) string {
	return filepath.Join(e.Prefix, "libexec", "panetalk", filepath.Join(path...))
}

// Dir is the folder that a variable names, or else a default below the home folder.
func (e Env) Dir(variable, belowHome string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(e.Home, belowHome))
}

// RealPath resolves the symbolic links in a path, whether or not the path exists yet.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}

// BelowHome returns a path of the prefix relative to the home folder, if it is there. Settings name such
// a path through $HOME, so that they work on each machine that they are synced to.
func (e Env) BelowHome(path string) (relative string, below bool) {
	return strings.CutPrefix(path, RealPath(e.Home)+"/")
}

// Program is the installed command as one word for a shell.
func (e Env) Program() string {
	if relative, below := e.BelowHome(e.Panetalk()); below {
		return `"$HOME"/` + shellword.Quote(relative)
	}
	return shellword.Quote(e.Panetalk())
}

// Hook is a line of shell that runs panetalk with these plain words, and quietly succeeds if it is gone.
func (e Env) Hook(words string) string {
	return "[ ! -x " + e.Program() + " ] || exec " + e.Program() + " " + words
}

// HookPattern is the part of a pattern for [Edit.RecognizedBy] that matches an [Env.Hook] of any prefix, as it is or inside
// double quotes. The words are a pattern too.
func HookPattern(words string) string {
	const program = `(?:[^"\\]|\\.)*/bin/panetalk'?`
	return `\[ ! -x ` + program + ` \] \|\| exec ` + program + ` ` + words
}

// HookGroupPattern matches a hook group that holds only our hooks: an item of a hook list, in the form that several harnesses share.
func HookGroupPattern(words string) string {
	return `^\{"hooks":\[(?:\{[^{}]*"command":"` + HookPattern(words) + `"[^{}]*\},?)+\][^{}]*\}$`
}

// Exists reports whether a path leads to a file or a folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// OnPath reports whether a program can be run by name. A guard of that name does not count.
func OnPath(name string) bool {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		_, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && !strings.HasSuffix(filepath.Clean(dir), "/libexec/panetalk/shims") {
			return true
		}
	}
	return false
}

// A Kind says which of the functions below made an [Edit].
type Kind string

// The kinds of edit. They are stored in manifests, and so never change.
const (
	KindFile      Kind = "file"
	KindLink      Kind = "link"
	KindLines     Kind = "lines"
	KindJSONItem  Kind = "json-item"
	KindJSONValue Kind = "json-value"
	KindCommand   Kind = "command"
)

// An Edit is one change that can be undone. Make one with the functions below.
type Edit struct {
	Kind Kind        `json:"kind"`
	Path string      `json:"path,omitempty"`
	Text string      `json:"text,omitempty"`
	Keys []string    `json:"keys,omitempty"`
	Do   []string    `json:"do,omitempty"`
	Undo []string    `json:"undo,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
	Data []byte      `json:"-"`

	Optional bool     `json:"optional,omitempty"`
	Comments bool     `json:"comments,omitempty"` // see [Edit.WithComments]
	Match    string   `json:"match,omitempty"`    // see [Edit.RecognizedBy]
	Defaults []string `json:"defaults,omitempty"` // keys of our TOML table that keep the person's value; a list is extended
}

// RecognizedBy sets a regular expression that recognizes panetalk's own entries, whichever version wrote them, on whichever
// machine, and however the file's program has reformatted them. The edit replaces those, and an uninstall removes them. It
// is tried on a file's text, a link's target, each line of a plain file, each item of a JSON list as compact JSON with
// sorted keys, and each key of a TOML table as KEY = JSON.
func (e Edit) RecognizedBy(pattern string) Edit {
	e.Match = pattern
	return e
}

// WithComments says that comments and trailing commas are allowed in this JSON file.
func (e Edit) WithComments() Edit {
	e.Comments = true
	return e
}

// Optional marks an edit that the integration can do without. If it cannot be made, the person is told, and the other edits stay.
func Optional(edit Edit) Edit {
	edit.Optional = true
	return edit
}

// File writes a file that is wholly ours. One that starts with #! is made executable.
func File(path string, data []byte) Edit {
	if strings.HasPrefix(string(data), "#!") {
		return Edit{Kind: KindFile, Path: path, Data: data, Mode: 0o755}
	}
	return Edit{Kind: KindFile, Path: path, Data: data, Mode: 0o644}
}

// Tree writes every file in a folder of an embedded tree below dir. The pairs are old and new texts to replace in each file.
func Tree(dir string, tree embed.FS, folder string, pairs ...string) (edits []Edit) {
	entries, err := tree.ReadDir(folder)
	if err != nil {
		panic(err) // the folder is the plugin's own constant
	}
	for _, entry := range entries {
		from, to := folder+"/"+entry.Name(), filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			edits = append(edits, Tree(to, tree, from, pairs...)...)
		} else {
			data, _ := tree.ReadFile(from) // an embedded file can always be read
			edits = append(edits, File(to, []byte(strings.NewReplacer(pairs...).Replace(string(data)))))
		}
	}
	return edits
}

// Link makes a symbolic link.
func Link(path, target string) Edit { return Edit{Kind: KindLink, Path: path, Text: target} }

// Link makes a link to a path below [Env.Libexec]. It is relative within the home folder, so that it also works where that is synced to.
func (e Env) Link(path, belowLibexec string) Edit {
	target, from := e.Libexec(belowLibexec), RealPath(filepath.Dir(path))
	_, targetBelow := e.BelowHome(target)
	_, linkBelow := e.BelowHome(from)
	if relative, err := filepath.Rel(from, target); err == nil && targetBelow && linkBelow {
		target = relative
	}
	return Link(path, target).RecognizedBy("/libexec/panetalk/" + regexp.QuoteMeta(belowLibexec) + "$")
}

// Lines adds lines at the end of a file whose comments start with #, such as tmux.conf.
// With no text, it only takes out the lines that [Edit.RecognizedBy] finds.
func Lines(path, text string) Edit {
	return Edit{Kind: KindLines, Path: path, Text: strings.TrimLeft(strings.TrimRight(text, "\n")+"\n", "\n")}
}

// TOML adds lines, each KEY = VALUE, to a table of a TOML file ("" is the top level), and the
// table if need be. It fails, and changes nothing, if the person has set one of
// those keys. For an array of tables, give Lines the header too.
func TOML(path, table, text string) Edit {
	edit := Lines(path, text)
	edit.Keys = []string{table}
	return edit
}

// JSONItem adds a value to the list that the keys lead to in a JSON file,
// making what is missing on the way. The rest of the file keeps its bytes.
func JSONItem(path string, value any, keys ...string) Edit {
	return Edit{Kind: KindJSONItem, Path: path, Keys: keys, Text: JSON(value)}
}

// JSON encodes a value canonically: on one line, with a map's keys sorted. A string is then also valid in TOML and
// TypeScript. It returns "" for what JSON cannot encode, such as TOML's nan.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// JSONValue sets the last of the keys in a JSON file, making what is missing on the way.
// It fails, and changes nothing, if the person has given that key another value.
func JSONValue(path string, value any, keys ...string) Edit {
	edit := JSONItem(path, value, keys...)
	edit.Kind = KindJSONValue
	return edit
}

// Command runs one of the harness's or multiplexer's own commands, and names the one that undoes it. When an upgrade
// changes any of the integration's edits, or the stamp, both run again: use a stamp if the command copies files that Files
// provides.
func Command(do, undo []string, stamp string) Edit {
	return Edit{Kind: KindCommand, Do: do, Undo: undo, Text: stamp}
}

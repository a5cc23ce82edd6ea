// Package install copies panetalk into a prefix such as ~/.local, plugs it into the harnesses and multiplexers that a
// person uses (its integrations), and undoes both.
//
// Everything that it writes is recorded in a manifest, which gives three guarantees: a second run changes nothing, no file
// that it did not write is overwritten, and an uninstall undoes exactly what was done. Mail and rules belong to the hub,
// and are never touched.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"panetalk/harness/agentenv"
	"panetalk/internal/install/edit"
	"panetalk/internal/install/setup"
	"panetalk/internal/shellword"
)

// ErrPrefix marks an error that another prefix would avoid.
var ErrPrefix = errors.New("choose another folder with --prefix")

// An Installer holds the choices of one run.
type Installer struct {
	Env          setup.Env
	Source       string // a folder laid out like a prefix, which holds the binaries
	Integrations []setup.Integration
	DryRun       bool
	Yes          bool                       // agrees to every edit
	Ask          func(question string) bool // nil where there is nobody to ask
	Out          io.Writer                  // what was done
	Err          io.Writer                  // warnings
}

// New prepares to install the running program's own binaries. An empty prefix
// means the one that it is installed in, or else ~/.local.
func New(prefix string) (*Installer, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("%w: set it to your home folder", err)
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return nil, err
	}
	in := &Installer{Source: filepath.Dir(filepath.Dir(self)), Integrations: Integrations(), Out: os.Stdout, Err: os.Stderr}
	if prefix == "" && exists(setup.Env{Prefix: in.Source}.Libexec(shims)) {
		prefix = in.Source
	}
	prefix = cmp.Or(prefix, "~/.local")
	if prefix == "~" || strings.HasPrefix(prefix, "~/") {
		prefix = home + prefix[1:]
	}
	if prefix, err = filepath.Abs(prefix); err != nil {
		return nil, err
	}
	if strings.ContainsAny(prefix, ":\n") {
		return nil, fmt.Errorf("%q cannot be put on PATH, as it holds a colon or a line end: %w", prefix, ErrPrefix)
	}
	in.Env = setup.Env{Home: home, Prefix: setup.RealPath(prefix)}
	return in, nil
}

// Install brings the prefix, and then each integration, up to date. An integration that cannot be set up is only a
// warning: the rest works without it.
func (in *Installer) Install() error {
	defer in.lock()()
	if err := in.installPrefix(); err != nil {
		return err
	}
	user, err := userManifest(in.Env)
	if err != nil {
		return err
	}
	in.repair(user)
	for _, integration := range in.Integrations {
		if err := in.installIntegration(user, integration); err != nil {
			in.warn(fmt.Errorf("%s is not set up: %w\nFix that, then run `panetalk install`", integration.Name, err))
		}
	}
	in.printAdvice()
	return nil
}

// repair asks nothing: it changes only what an earlier installer wrote, and no setting.
func (in *Installer) repair(user *manifest) {
	if in.DryRun {
		return
	}
	for _, p := range user.Parts {
		for _, r := range p.Records {
			if err := r.Repair(); err != nil {
				in.warn(fmt.Errorf("%w\nRemove the comment that starts with \"Added by panetalk\" from it", err))
			}
		}
	}
}

// returnZshLines moves lines that other programs appended to the agents' zsh start-up files into the person's own.
func (in *Installer) returnZshLines(prefix *manifest) error {
	if in.DryRun {
		return nil
	}
	for _, r := range prefix.part(prefixPart).Records {
		if filepath.Dir(r.Path) != in.Env.Libexec("shell/zsh") {
			continue
		}
		if ours, added := r.Appended(); len(added) > 0 {
			own := filepath.Join(cmp.Or(agentenv.OwnZDOTDIR(os.Getenv), in.Env.Home), filepath.Base(r.Path))
			if err := agentenv.AppendTo(own, added); err != nil {
				return fmt.Errorf("move the lines at the end of %s to your own file: %w", r.Path, err)
			}
			in.say("Moved to %s the lines that another program had added to %s.", own, r.Path)
			if err := edit.Replace(r.Path, ours, r.Mode); err != nil {
				return err
			}
		}
	}
	return agentenv.ReturnZshFiles(in.Env.Home)
}

func (in *Installer) installPrefix() error {
	if _, err := os.Stat(in.Env.Prefix + "/."); errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s is not a directory, or lies below a file: %w", in.Env.Prefix, ErrPrefix)
	}
	m, err := prefixManifest(in.Env)
	if err != nil || in.packaged(m) {
		return err
	}
	if err := in.returnZshLines(m); err != nil {
		in.warn(err)
	}
	files, err := prefixFiles(in.Env, in.Source, in.Integrations)
	if err != nil {
		return err
	}
	c := m.change(prefixPart, append(in.shareFiles(m.part(prefixPart)), files...))
	if err := c.check(); err != nil {
		return fmt.Errorf("nothing was installed: %w\nMove it away, or %w", err, ErrPrefix)
	}
	switch {
	case c.empty():
		in.say("panetalk is up to date in %s.", in.Env.Prefix)
	case in.DryRun:
		in.show("Would install panetalk in "+in.Env.Prefix+":", c)
	default:
		if err := c.apply(in.warn); err != nil {
			return fmt.Errorf("the install is not finished: %w\nFix that and run it again, or %w", err, ErrPrefix)
		}
		in.say("Installed panetalk in %s.", in.Env.Prefix)
	}
	return nil
}

// packaged reports whether a package manager filled the prefix, in which case only it may change the files.
func (in *Installer) packaged(m *manifest) bool {
	return in.Source == in.Env.Prefix && !exists(m.path) && exists(in.Env.Libexec(shims))
}

func (in *Installer) installIntegration(user *manifest, integration setup.Integration) error {
	c := in.planIntegration(user, integration)
	if c == nil {
		return nil
	}
	if c.empty() {
		in.reportIntegration(c, "is up to date", "")
		return nil
	}
	if c.part.Prefix == in.Env.Prefix && !in.DryRun && !c.renews() { // a plugin fix must not wait for approval of a setting
		if err := c.renewFiles(in.warn); err != nil {
			return err
		}
	}
	if err := c.check(); err != nil {
		return withPaste(err, c.wanted)
	}
	if in.DryRun {
		in.show("Would set up "+integration.Name+", if you agree:", c)
		return nil
	}
	fresh := len(c.part.Records) == 0
	if !in.confirmEdits(integration, c) {
		return nil
	}
	c.part.Prefix = in.Env.Prefix
	if err := c.apply(in.warn); err != nil {
		if fresh {
			err = errors.Join(err, user.change(integration.Name, nil).apply(in.warn))
		}
		return withPaste(err, c.wanted)
	}
	in.reportIntegration(c, "is set up", integration.Next)
	return nil
}

// planIntegration returns nil for a harness or multiplexer that the person does not use.
func (in *Installer) planIntegration(user *manifest, integration setup.Integration) *change {
	if integration.Edits == nil || integration.Found != nil && !integration.Found(in.Env) {
		return nil
	}
	return user.change(integration.Name, integration.Edits(in.Env))
}

// confirmEdits asks, unless the change only renews what the person agreed to earlier.
func (in *Installer) confirmEdits(integration setup.Integration, c *change) bool {
	if c.renews() && c.part.Prefix == in.Env.Prefix {
		return true
	}
	if !in.Yes && in.Ask == nil {
		in.say("Skipped %s, which needs your approval: run `panetalk install` in a terminal, or with --yes.", integration.Name)
		return false
	}
	in.say("\n%s", strings.TrimSpace("To set up "+integration.Name+": "+integration.Summary))
	in.summarize(c)
	if in.Yes || in.Ask("Go ahead? (panetalk install --dry-run shows each edit in full)") {
		return true
	}
	in.say("Skipped %s. `panetalk install` asks again.", integration.Name)
	return false
}

func (in *Installer) printAdvice() {
	if in.DryRun {
		in.say("Nothing was changed.")
		return
	}
	bin := filepath.Dir(in.Env.Panetalk())
	onPath := func(dir string) bool { return filepath.IsAbs(dir) && setup.RealPath(dir) == setup.RealPath(bin) }
	if !slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), onPath) {
		in.say("\n%s is not on your PATH. Add this line to your shell's start-up file:\n  export PATH=%s:\"$PATH\"",
			bin, shellword.Quote(bin))
	}
}

// lock keeps one user's installers from running concurrently. It locks the home folder itself, so as to leave no file behind.
func (in *Installer) lock() (unlock func()) {
	if in.DryRun { // a dry run must work while another installer waits for an answer
		return func() {}
	}
	home, err := os.Open(in.Env.Home)
	if err != nil {
		return func() {}
	}
	if errors.Is(syscall.Flock(int(home.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		fmt.Fprintln(in.Err, "Waiting for another panetalk installer to finish; it may be asking you a question.")
		_ = syscall.Flock(int(home.Fd()), syscall.LOCK_EX)
	}
	return func() { _ = home.Close() }
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

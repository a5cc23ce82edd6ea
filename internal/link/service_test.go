package link_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

// manage puts a service manager on a machine's PATH that only records what it is asked, and then runs a line.
func manage(m *machines.Machine, then string) (asked func() string) {
	for _, name := range []string{"systemctl", "launchctl"} {
		m.Write(filepath.Join(m.Bin, name), "#!/bin/sh\necho \"$*\" >>"+m.Root+"/asked\n"+then+"\n")
	}
	return func() string { return m.Read("asked") }
}

const startIt = `case "$*" in *start*) panetalk link run </dev/null >/dev/null 2>&1 & ;; esac`

func TestAServiceStartsAtLoginUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	m := machines.New(t, "server")
	manage(m, "echo 'no bus' >&2; exit 1")
	m.Do("serve", "--listen", "127.0.0.1:0", "--service").Exits(6).Says("is up", "will not start at login", "no bus")
	if status := m.Status(); status.State != "up" || status.Service != "" {
		t.Fatalf("the status is %+v", status)
	}
	asked := manage(m, startIt)
	m.Do("serve", "--service").OK().Says("starts at login")
	file := m.Status().Service
	expect(t, "the service", file+m.Read(file), m.Home, m.Prefix+"/libexec/panetalk/panetalk-link", "PANETALK_HOME", m.Hub)
	m.Do("stop").OK().Says("next login")
	m.Do("stop", "--service").OK()
	if _, err := os.Stat(file); err == nil {
		t.Error("the service is still there")
	}
	expect(t, "the manager's calls", asked(), map[string][]string{
		"linux": {"--user enable panetalk-link", "--user start panetalk-link", "--user disable panetalk-link"}, "darwin": {"bootstrap", "kickstart", "bootout"},
	}[runtime.GOOS]...)
}

func TestALinkFollowsAnUpgradeAndEndsWithAnUninstall(t *testing.T) {
	t.Parallel()
	m, desk := machines.New(t, "server"), machines.New(t, "desk")
	prefix := m.Root + "/own prefix"
	m.Run("panetalk", "install", "--prefix", prefix).OK()
	m.Setenv("PATH", strings.Replace(m.Getenv("PATH"), m.Prefix, prefix, 1))
	manage(m, startIt)
	m.Do("serve", "--listen", "127.0.0.1:0", "--service").OK()
	desk.Do("join", m.Invite()).OK()
	before := m.Status()

	program := prefix + "/libexec/panetalk/panetalk-link"
	m.Run("sh", "-ec", `printf '#!/bin/sh\ntouch "$HOME/new"; mv "$0.old" "$0"; exec "$0" "$@"' >"$0.new"; chmod +x "$0.new"; ln "$0" "$0.old"; mv "$0.new" "$0"`, program).OK()
	rig.Wait(t, "the new program to run", func() bool { return m.Sh(`test -e "$HOME/new"`).Code == 0 })
	send(desk, "human", "after the upgrade")
	expect(t, "the mail", next(t, m.Person()).Body, "after the upgrade")

	m.Run("panetalk", "uninstall", "--dry-run").OK()
	if now := m.Status(); now.PID != before.PID || now.Service == "" {
		t.Errorf("the status was %+v, and is %+v", before, now)
	}
	m.Run("panetalk", "uninstall", "--yes").OK()
	m.Run(m.Prefix+"/bin/panetalk", "link", "status", "--json").OK().Says(`"state":"stopped"`, `"service":""`)
}

func TestBadSettingsAreExplained(t *testing.T) {
	t.Parallel()
	m, other := machines.New(t, "server"), machines.Linked(t, "other")[0]
	m.Do("start").Exits(6).Says("not linked")
	m.Do("stop").OK().Says("not running")
	m.Do("nonsense").Exits(2)
	for _, address := range []string{"127.0.0.1:99999", "7477", "http://127.0.0.1/"} {
		m.Do("serve", "--listen", address).Exits(2).Says("HOST:PORT")
	}
	taken := other.Status().Addresses[0]
	m.Do("serve", "--listen", taken).Exits(6).Says("in use")

	// Its own port is taken while it is away.
	other.Do("stop").OK()
	other.Do("invite").Exits(6).Says("link start")
	m.Do("serve", "--listen", taken).OK()
	other.Do("start").Exits(6).Says("cannot start on "+taken, "in use")
	m.Do("stop").OK()

	for _, file := range []string{"server.pem", "members.json", "key", "config.json"} {
		other.Write(other.Hub+"/link/"+file, "{")
		other.Do("start").Exits(6).Says(file, "link leave")
	}
	other.Do("leave").OK()
	other.Do("serve", "--listen", "127.0.0.1:0").OK()
}

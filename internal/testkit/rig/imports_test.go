package rig_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// layers says which of our top folders each may import, beside itself.
var layers = map[string][]string{
	"place":    {},
	"resolve":  {"place"},
	"guard":    {"place", "mux"},
	"hub":      {"place", "mux", "resolve"},
	"mux":      {"place", "guard"},
	"harness":  {"place", "resolve", "guard", "hub", "mux", "internal"},
	"internal": {"place", "resolve", "guard", "hub", "mux", "harness"},
	"cmd":      {"place", "resolve", "guard", "hub", "mux", "harness", "internal"},
}

// muxPlugins, with the packages named *plugin, are the parts of mux that the guard does not link.
var muxPlugins = []string{"mux/plugins", "mux/statusbar"}

// textHelpers import nothing of ours, and any package may import them.
var textHelpers = []string{"internal/textutil", "internal/shellword"}

// hubOrder lists the hub's packages, lowest first. Each may import only those before it.
var hubOrder = strings.Fields(`
	hub/naming hub/clock hub/rules hub/profile hub/errs internal/textfile
	hub/store/disk hub/store/mailbox hub/store/directory hub/store/keystrokes hub/store/launches hub/store
	hub/identity hub/roster hub/turns hub/threads hub/policy hub/notify hub/delivery hub/work
	hub/mail hub/membership hub/overview hub/team
	hub/replication hub hub/plugin`)

// light are the libraries that a guard may link, and everyday those of panetalk.
var (
	light = []string{
		"github.com/fsnotify/fsnotify", "github.com/BurntSushi/toml", "github.com/mattn/go-shellwords",
		"golang.org/x/sys", "golang.org/x/text",
	}
	everyday = append([]string{"github.com/spf13/cobra", "github.com/spf13/pflag", "github.com/creack/pty", "github.com/hinshun/vt10x",
		"github.com/pelletier/go-toml/v2", "github.com/tailscale/hujson"}, light...)
	heavy = map[string][]string{
		"panetalk-mcp":   {"github.com/modelcontextprotocol/"},
		"panetalk-watch": {"charm.land/", "github.com/charmbracelet/"},
		"panetalk-link":  {"github.com/nats-io/"},
	}
)

// list returns, for each of our packages, the words of a go list field.
func list(t *testing.T, goos, field string) map[string][]string {
	t.Helper()
	rig.Prefix(t) // ties a cached result to the sources
	cmd := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join ."+field+" \" \"}}", "./...")
	cmd.Dir, cmd.Env, cmd.Stderr = rig.Checkout(), append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		packages[strings.TrimPrefix(words[0], "panetalk/")] = words[1:]
	}
	return packages
}

func top(pkg string) string { return strings.Split(pkg, "/")[0] }

func under(pkg string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(pkg, prefix) })
}

// mayImport sets the table of harnesses just above place, apart from the plugins in the folders below it.
func mayImport(pkg, imported string, allowed []string) bool {
	from, to := slices.Index(hubOrder, pkg), slices.Index(hubOrder, imported)
	switch {
	case slices.Contains(textHelpers, imported):
		return true
	case top(pkg) == "hub" && from < 0:
		return false // a new package needs its place in the order
	case from >= 0 && (to >= 0 || top(imported) == "hub"):
		return to >= 0 && to < from
	case pkg == "harness":
		return imported == "place"
	case imported == "harness":
		return top(pkg) != "place" && top(pkg) != "resolve"
	case top(pkg) == "mux" && (strings.HasSuffix(pkg, "plugin") || slices.Contains(muxPlugins, pkg)):
		allowed = slices.Concat(allowed, []string{"hub", "internal"})
	}
	return top(imported) == top(pkg) || slices.Contains(allowed, top(imported))
}

func TestPackagesKeepToTheirLayer(t *testing.T) {
	for _, goos := range []string{"linux", "darwin"} {
		for pkg, imports := range list(t, goos, "Imports") {
			allowed, known := layers[top(pkg)]
			if !known && len(imports) > 0 {
				t.Errorf("%s is in no layer", pkg)
			}
			for _, imported := range imports {
				ours, ok := strings.CutPrefix(imported, "panetalk/")
				if ok && !mayImport(pkg, ours, allowed) {
					t.Errorf("%s: %s may not import %s", goos, pkg, imported)
				}
			}
		}
	}
}

func TestBinariesLinkOnlyTheirOwnLibraries(t *testing.T) {
	for _, goos := range []string{"linux", "darwin"} {
		for pkg, deps := range list(t, goos, "Deps") {
			binary, isBinary := strings.CutPrefix(pkg, "cmd/")
			if !isBinary && !slices.Contains([]string{"place", "resolve", "guard", "hub"}, top(pkg)) {
				continue
			}
			for _, dep := range deps {
				if !mayLink(binary, dep) {
					t.Errorf("%s: %s may not link %s", goos, pkg, dep)
				}
			}
		}
	}
}

func mayLink(binary, dep string) bool {
	if dep == "testing" || strings.HasPrefix(dep, "panetalk/internal/testkit") {
		return false
	}
	if _, isHeavy := heavy[binary]; isHeavy {
		for other, libraries := range heavy {
			if other != binary && under(dep, libraries) {
				return false
			}
		}
		return true
	}
	isLibrary := strings.Contains(top(dep), ".")
	if top(binary) == "panetalk" {
		return !isLibrary || under(dep, everyday)
	}
	// The guards start on every tmux call, and these would slow each start.
	slow := slices.Contains([]string{"net", "net/http", "text/template", "crypto/tls"}, dep) || binary == "guard" && dep == "regexp"
	return !slow && (!isLibrary || under(dep, light))
}

func TestForbiddenLinksAreSeen(t *testing.T) {
	for _, link := range [][2]string{
		{"guard", "github.com/spf13/cobra"}, {"hub", "net"}, {"resolve", "panetalk/internal/testkit/rig"},
		{"panetalk", "github.com/nats-io/nats.go"}, {"panetalk-mcp", "charm.land/bubbletea/v2"},
	} {
		if mayLink(link[0], link[1]) {
			t.Errorf("%s would be let link %s", link[0], link[1])
		}
	}
}

func TestForbiddenImportsAreSeen(t *testing.T) {
	for _, edge := range [][2]string{
		{"hub/mail", "hub/replication"}, {"hub/store", "hub/identity"}, {"hub/policy", "hub"}, {"hub/new", "place"},
		{"mux/tmux", "hub"}, {"mux/tmux/tmuxguard", "internal/render"}, {"mux/tmux/tmuxplugin", "harness/engine"}, {"resolve", "harness"},
	} {
		if mayImport(edge[0], edge[1], layers[top(edge[0])]) {
			t.Errorf("%s would be let import %s", edge[0], edge[1])
		}
	}
}

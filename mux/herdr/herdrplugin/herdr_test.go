package herdrplugin_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/BurntSushi/toml"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it drives a terminal") }

// A session is a stand-in herdr, and all that the plugin has asked of it.
type session struct {
	*herdrfake.Server
	t     *testing.T
	asked []string
}

func newSession(t *testing.T, w *rig.World) *session {
	return &session{Server: herdrfake.Start(t, w, "default"), t: t}
}

// gets waits for a request, as fmt prints it, that came after the last one waited for.
func (s *session) gets(want string) {
	s.t.Helper()
	rig.Wait(s.t, want, func() bool {
		for _, request := range s.Requests() {
			s.asked = append(s.asked, fmt.Sprint(request.Method, " ", request.Params))
		}
		i := slices.Index(s.asked, want)
		s.asked = s.asked[i+1:]
		return i >= 0
	})
}

func TestTokensAndNotices(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	s := newSession(t, w)
	var tries, shown atomic.Int32
	s.Handle("notification.show", func(herdrfake.Request) (any, error) {
		if tries.Add(1) == 1 {
			return map[string]string{"reason": "busy"}, nil
		}
		shown.Add(1)
		return map[string]string{"reason": "shown"}, nil
	})
	agent := s.Agent(herdrfake.Pane{ID: "w1:p2"}, rig.StandIn{})
	agent.Run("panetalk", "join", "--name", "billing", "--role", "reviewer").OK()
	tokens := func(text string) {
		s.gets("pane.report_metadata map[pane_id:w1:p2 source:panetalk tokens:map[" + text + "]]")
	}
	w.Env(s.Env("w1:p2")...).Run("panetalk", "herdr").OK()
	tokens("mail:<nil> role:reviewer")

	agent.Run("panetalk", "send", "human", "Done\x1b[2J").OK()
	s.gets(`notification.show map[body:billing: Done\x1b[2J sound:request title:panetalk]`)
	rig.Wait(t, "a second try", func() bool { return shown.Load() == 1 })

	w.Run("panetalk", "herdr", "--notify", "off").OK()
	agent.Run("panetalk", "send", "human", "Quietly").OK()
	w.Run("panetalk", "send", "billing", "hello").OK()
	tokens("mail:1 mail role:reviewer")
	w.Run("panetalk", "send", "billing", "by whose mark the quiet mail has been dealt with").OK()
	tokens("mail:2 mail role:reviewer")
	w.Run("panetalk", "herdr", "--notify", "on").OK()
	agent.Run("panetalk", "send", "human", "Aloud").OK()
	s.gets("notification.show map[body:billing: Aloud sound:request title:panetalk]")
	agent.Run("panetalk", "leave").OK()
	tokens("mail:2 mail role:<nil>")
	if got := shown.Load(); got != 2 {
		t.Errorf("%d notices were shown, want 2", got)
	}
	w.Run("panetalk", "herdr", "--notify", "loud").Exits(2)
}

func TestTokensStayWithPanesThatMove(t *testing.T) {
	t.Parallel()
	const panes = 4 // the order of a map decides nothing
	w := rig.New(t)
	s := newSession(t, w)
	var agents []*rig.Agent
	for n := range panes {
		agents = append(agents, s.Agent(herdrfake.Pane{ID: fmt.Sprint("w1:p", n+1)}, rig.StandIn{}))
		agents[n].Run("panetalk", "join", "--name", fmt.Sprint("billing", n), "--role", "reviewer").OK()
	}
	marked := func(workspace string) {
		t.Helper()
		for n := range panes {
			id := fmt.Sprint(workspace, ":p", n+1)
			rig.Wait(t, "the tokens of "+id, func() bool { return s.Tokens(id)["role"] == "reviewer" })
		}
	}
	w.Env(s.Env("w1:p1")...).Run("panetalk", "herdr").OK()
	marked("w1")
	for n := range panes {
		s.Move(fmt.Sprint("w1:p", n+1), fmt.Sprint("w2:p", n+1))
	}
	w.Run("panetalk", "roster").OK() // which notes the new places
	agents[0].Run("panetalk", "send", "human", "Moved").OK()
	s.gets("notification.show map[body:billing0: Moved sound:request title:panetalk]")
	agents[0].Run("panetalk", "send", "human", "By this notice the look before is over").OK()
	s.gets("notification.show map[body:billing0: By this notice the look before is over sound:request title:panetalk]")
	marked("w2")
}

func TestPickGoesToAHerdrPane(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	s := newSession(t, w)
	s.Agent(herdrfake.Pane{ID: "w1:p2"}, rig.StandIn{}).Run("panetalk", "join", "--name", "billing").OK()
	s.Move("w1:p2", "w2:p1")
	pick := w.Terminal("env", "HERDR_SOCKET_PATH="+s.Socket, "panetalk", "pick", "billing")
	pick.WaitFor("match")
	pick.Type("\a")
	s.gets("pane.focus map[pane_id:w2:p1]")
	pick.Wait().OK()
}

func TestInstallTakesOnlyWhatIsFree(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		theirs string
		keys   []string
		status string
		named  bool // by HERDR_CONFIG_PATH
	}{
		"nothing set": {"[ui]\nconfirm_close = false\n", []string{"prefix+a panetalk.pick", "prefix+shift+a panetalk.watch"}, "panetalk", false},
		"a key and the bar": {
			"[keys]\nzoom = ['prefix+z', 'Prefix+a']\n[ui]\ntab_bar_right = [{ type = 'command', command = 'mine' }]\n",
			[]string{"prefix+shift+a panetalk.watch"}, "mine", false,
		},
		"a command": {"[[keys.command]]\nkey = 'prefix+shift+a'\ncommand = 'mine'\n", []string{"prefix+shift+a mine", "prefix+a panetalk.pick"}, "panetalk", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			program, prefix := herdrfake.Program(w), w.Root+`/my "prefix"`
			config, env := w.Home+"/.config/herdr/config.toml", []string{"env"}
			if c.named {
				config, env = w.Dir+"/mine.toml", append(env, "HERDR_CONFIG_PATH=mine.toml")
			}
			w.Write(config, c.theirs)
			for range 2 {
				w.Run(append(env, "panetalk", "install", "--yes", "--prefix", prefix)...).OK()
			}
			var got struct {
				Keys struct {
					Command []struct{ Key, Command string }
				}
				UI struct {
					Bar []struct{ Command string } `toml:"tab_bar_right"`
				}
			}
			var manifest struct{ Startup []struct{ Command []string } }
			folder := filepath.Join(prefix, "libexec/panetalk/herdr")
			for path, into := range map[string]any{config: &got, folder + "/herdr-plugin.toml": &manifest} {
				if _, err := toml.DecodeFile(path, into); err != nil {
					t.Fatal(err)
				}
			}
			var keys []string
			for _, entry := range got.Keys.Command {
				keys = append(keys, entry.Key+" "+entry.Command)
			}
			if !slices.Equal(keys, c.keys) || len(got.UI.Bar) != 1 || !strings.Contains(got.UI.Bar[0].Command, c.status) {
				t.Errorf("the config is now:\n%s", w.Read(config))
			}
			w.Run(manifest.Startup[0].Command...).Says("not inside herdr")
			w.Run(prefix+"/bin/panetalk", "uninstall", "--yes").OK()
			if now := w.Read(config); now != c.theirs {
				t.Errorf("after uninstall the config is:\n%s", now)
			}
			calls := fmt.Sprint(slices.DeleteFunc(program.Calls(), func(call []string) bool { return call[0] == "--version" }))
			if want := fmt.Sprintf("[[plugin link %s] [plugin uninstall panetalk]]", folder); calls != want {
				t.Errorf("herdr was called with %s, want %s", calls, want)
			}
		})
	}
}

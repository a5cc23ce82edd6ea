package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestMain(m *testing.M) { rig.Main(m) }

type client struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, caller rig.Caller, flags ...string) client {
	t.Helper()
	return connectTo(t, caller.Command(append([]string{"panetalk", "mcp"}, flags...)...))
}

func connectTo(t *testing.T, server *exec.Cmd) client {
	t.Helper()
	transport := &sdk.CommandTransport{Command: server}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return client{session, t}
}

// call runs a tool, and checks whether it failed and what it said.
func (c client) call(tool, arguments string, failed bool, says string) (text string, data []byte) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Fatal(err)
	}
	text = result.Content[0].(*sdk.TextContent).Text
	if result.IsError != failed || !strings.Contains(text, says) {
		c.t.Fatalf("%s %s: error %v, want %q in:\n%s", tool, arguments, result.IsError, says, text)
	}
	structured, _ := result.StructuredContent.(map[string]any)
	if structured["text"] != text || structured["messages"] != nil {
		c.t.Fatalf("%s: a host that shows only the structured part would show %v, for:\n%s", tool, structured, text)
	}
	data, _ = json.Marshal(structured)
	return text, data
}

func TestARealClientCanUseEveryTool(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	review := w.Join("billing-review")
	w.Join("billing-export")
	// At a person's terminal, below a client that is no known harness, it must not be mistaken for the person.
	c := connect(t, w.Person(), "--name", "editor")
	var names []string
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if slices.Sort(names); fmt.Sprint(names) !=
		"[talk_ask talk_find talk_inbox talk_peek talk_reply talk_send talk_spawn talk_stop talk_trace talk_wait]" {
		t.Errorf("tools: %v", names)
	}
	c.call("talk_find", `{}`, false, "editor")
	c.call("talk_find", `{"phrase":"the billing agent"}`, false, "ask your human")
	c.call("talk_send", `{"to":"the billing agent","text":"hi"}`, true, "not-delivered")
	c.call("talk_send", `{"to":"human","file":"/etc/hostname"}`, true, `unknown field "file"`) // no tool reads a file
	c.call("talk_send", `{"to":"billing-review","body":"hi"}`, true, `unknown field "body"`)
	_, data := c.call("talk_send", `{"to":"billing-review","text":"ready"}`, false, "queued")
	var sent hub.Sent
	if err := json.Unmarshal(data, &sent); err != nil || sent.Outcome != hub.Queued {
		t.Fatalf("%s: %v", data, err)
	}
	id := sent.Deliveries[0].ID
	review.Run("panetalk", "inbox").OK().Says("from editor (agent://", "another agent's words")
	review.Run("panetalk", "reply", "--json", "--report", "needs-input", id, "which batch?").OK().JSON(&sent)
	question := sent.Deliveries[0].ID
	c.call("talk_trace", `{"id":"`+id+`"}`, false, "answered")
	c.call("talk_inbox", `{}`, false, "> which batch?")
	c.call("talk_inbox", `{}`, false, "No mail")
	w.Run("panetalk", "trace", question).OK().Says("state: placed")
	c.call("talk_reply", `{"id":"`+question+`","text":"the fourth"}`, false, "billing-review")
	review.Run("panetalk", "inbox").OK().Says("> the fourth")

	review.Start("sh", "-c", `panetalk reply "$(panetalk inbox --wait 1m | sed -n 's/^To answer: panetalk reply \([^ ]*\).*/\1/p')" 'forty-two'`)
	c.call("talk_ask", `{"to":"billing-review","text":"how many?"}`, false, "> forty-two")
	c.call("talk_ask", `{"to":"billing-review","text":"and now?","timeout_seconds":0.01}`, true, "is kept")
}

func TestMailWaitsOverARestartAndAFirstContactHasNoDialog(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	w.Join("stranger")
	c := connect(t, w.Caller, "--name", "editor")
	w.Run("panetalk", "send", "editor", "before the restart").OK().Says("queued")
	if err := c.Close(); err != nil {
		t.Fatal(err)
	}
	c = connect(t, w.Caller, "--name", "editor")
	c.call("talk_inbox", `{}`, false, "> before the restart")
	w.Write(w.Hub+"/rules.toml", `first_contact = "ask"`)
	c.call("talk_send", `{"to":"stranger","text":"hello"}`, true, "approval-required")
}

func TestUnderRunTheServerIsTheProgramsAgent(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	// The shell stands for a harness, which has the server for a child.
	c := connectTo(t, w.Command("panetalk", "run", "--name", "editor", "--", "sh", "-c", "panetalk mcp; true"))
	w.Run("panetalk", "send", "editor", "for the host").OK()
	c.call("talk_inbox", `{}`, false, "> for the host")
	var agents []hub.Agent
	if w.Run("panetalk", "roster", "--json").OK().JSON(&agents); len(agents) != 1 {
		t.Errorf("one host is listed as %+v", agents)
	}
}

func TestAServerThatOutlivesItsAgentSendsAsNobodyElse(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	peer := w.Join("peer")
	host := w.Command("sh", "-c", "panetalk join --name editor >/dev/null; panetalk mcp; true")
	c := connectTo(t, host)
	c.call("talk_send", `{"to":"peer","text":"in time"}`, false, "peer")
	process, err := place.Find(host.Process.Pid)
	if err != nil || host.Process.Kill() != nil {
		t.Fatal("the host could not be killed: ", err)
	}
	rig.Wait(t, "the host to end", func() bool { return process.Liveness() == place.Dead })
	c.call("talk_send", `{"to":"peer","text":"too late"}`, true, "has exited")
	if mail := peer.Run("panetalk", "inbox").OK().Says("in time").Stdout; strings.Contains(mail, "too late") {
		t.Errorf("the peer has:\n%s", mail)
	}
}

func TestALongMessageCanBeReadWholeWithinAHostsLimit(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	c := connect(t, w.Caller, "--name", "editor", "--limit", "2000")
	body := strings.Repeat("é123456789", 900)
	var sent hub.Sent
	w.Run("panetalk", "send", "--json", "editor", body).OK().JSON(&sent)
	w.Run("panetalk", "send", "editor", "second").OK()
	c.call("talk_inbox", `{}`, false, "More mail is waiting")
	c.call("talk_inbox", `{}`, false, "> second")
	whole := ""
	for len(whole) < len(body) {
		text, _ := c.call("talk_inbox", fmt.Sprintf(`{"id":%q,"offset":%d}`, sent.Deliveries[0].ID, len(whole)), false, "\n> ")
		_, quoted, _ := strings.Cut(text, "\n> ")
		part, _, _ := strings.Cut(quoted, "\n")
		whole += part
	}
	if whole != body {
		t.Errorf("the parts make %d bytes of %d", len(whole), len(body))
	}
}

func TestOnlyProtocolGoesToStdoutEvenWithTheHubBroken(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	w.Write(w.Hub+"/format", "99\n")
	connect(t, w.Caller).call("talk_send", `{"to":"a","text":"b"}`, true, "upgrade panetalk")
	for _, got := range []rig.Result{w.Stdin("not json\n").Run("panetalk", "mcp"), w.Run("panetalk", "mcp", "--nonsense")} {
		for lines := bufio.NewScanner(strings.NewReader(got.Stdout)); lines.Scan(); {
			if !strings.HasPrefix(lines.Text(), `{"jsonrpc"`) {
				t.Errorf("on stdout: %s", lines.Text())
			}
		}
		if got.Stderr == "" {
			t.Errorf("no word of the trouble: %v", got)
		}
	}
}

func TestNoToolShowsOthersMail(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	w.Join("docs")
	var sent hub.Sent
	w.Run("panetalk", "send", "--json", "--subject", "secret", "docs", "secret").OK().JSON(&sent)
	c, id := connect(t, w.Join("spy").Caller), sent.Deliveries[0].ID
	if text, data := c.call("talk_trace", `{"id":"`+id+`"}`, false, id); strings.Contains(text+string(data), "secret") {
		t.Errorf("the trace shows the words: %s", data)
	}
	if _, data := c.call("talk_inbox", `{}`, false, ""); strings.Contains(string(data), "secret") {
		t.Errorf("the inbox shows the words: %s", data)
	}
}

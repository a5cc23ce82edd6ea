package tmuxguard

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

// A cannedClient answers the guard's question with its output, in which MARK is the question's marker.
type cannedClient struct {
	control *Control
	output  string
}

func (c *cannedClient) Write(question []byte) (int, error) {
	marker := strings.Fields(string(question))[3]
	for _, b := range []byte(strings.ReplaceAll(c.output, "MARK", marker)) {
		if _, err := c.control.Write([]byte{b}); err != nil {
			return 0, err
		}
	}
	if c.control.asking != nil {
		return 0, fmt.Errorf("the question is still open after %q", c.output)
	}
	return len(question), nil
}

func TestAControlClientsOutputIsPartedBetweenTheCallerAndTheGuard(t *testing.T) {
	block := func(n int, text, end string) string {
		return fmt.Sprintf("%%begin 1 %d\n%s%%%s 1 %d\n", n, text, end, n)
	}
	first, queued, later := block(1, "", "error"), block(2, "mine\n%end 1 9\n", "end")+block(3, "", "end"), block(8, "MARK\n", "end")
	const note, tail = "%window-add @1\n", "%exit"
	for _, c := range []struct{ answer, text, failure string }{
		{block(5, "%end 1 1\na\n", "end") + block(6, "b\n", "end"), "%end 1 1\na\nb\n", "<nil>"},
		{block(5, "a\n", "end") + block(6, "no such pane\n", "error"), "a\n", "no such pane"},
	} {
		var seen strings.Builder
		client := &cannedClient{output: queued + block(4, "MARK\n", "end") + note + c.answer + block(7, "MARK\n", "end")}
		client.control = cannedCall("-C").Attach(client, &seen)
		_, _ = client.control.Write([]byte(first))
		text, err := client.control.Line("").server(nil).send("", []string{"ls"})
		if text != c.text || fmt.Sprint(err) != c.failure {
			t.Errorf("the guard got %q, %v", text, err)
		}
		_, _ = client.control.Write([]byte(later + tail))
		if err := client.control.Flush(); err != nil || seen.String() != first+queued+note+later+tail {
			t.Errorf("the caller got %q, %v", &seen, err)
		}
	}
}

func TestNoLineOvertakesAControlClientsOwnCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		control := cannedCall("-C", "attach").Attach(io.Discard, io.Discard)
		read := make(chan *Call, 1)
		go func() { read <- control.Line("display -p harmless") }()
		for _, output := range []string{"%begin 1 1 0\n", "%end 1 1 0\n"} {
			if synctest.Wait(); len(read) > 0 {
				t.Fatalf("a line went ahead of %q", output)
			}
			_, _ = control.Write([]byte(output))
		}
		if !(<-read).Harmless() {
			t.Error("the line that waited is not the one given")
		}
	})
}

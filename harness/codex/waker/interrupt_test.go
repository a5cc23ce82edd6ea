package waker

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// withOneCommand returns a follower whose app server runs a command for the call "command", and counts the turns that it stops.
func withOneCommand(t *testing.T) (*follower, *atomic.Int32) {
	t.Helper()
	var stopped atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		running := []object{{"itemId": "command", "processId": "1"}}
		for in := (frame{}); wsjson.Read(t.Context(), socket, &in) == nil; {
			result := object{}
			switch in.Method {
			case "thread/backgroundTerminals/list":
				result["data"] = running
			case "thread/backgroundTerminals/terminate":
				running = nil
			case "turn/interrupt":
				stopped.Add(1)
			}
			_ = wsjson.Write(t.Context(), socket, object{"id": in.ID, "result": result}) // the next read fails too
		}
	}))
	t.Cleanup(server.Close)
	socket, _, err := websocket.Dial(t.Context(), server.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	c := &client{socket: socket}
	go c.listen(t.Context(), nil)
	return &follower{daemon: &daemon{client: c}}, &stopped
}

func TestATurnGoesOnWhileTheResultOfAnEndedCommandIsLate(t *testing.T) {
	for name, c := range map[string]struct {
		calls   []toolCall
		waited  time.Duration
		stopped int32
	}{
		"a late result":          {[]toolCall{{id: "command"}}, toolTimeout + time.Millisecond, 0},
		"one that never comes":   {[]toolCall{{id: "command"}}, resultTimeout + time.Millisecond, 1},
		"another tool beside it": {[]toolCall{{id: "command"}, {id: "tool"}}, toolTimeout + time.Millisecond, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f, stopped := withOneCommand(t)
			f.interrupt(t.Context(), c.calls)
			f.blocked = time.Now().Add(-c.waited)
			f.interrupt(t.Context(), c.calls)
			if got := stopped.Load(); got != c.stopped {
				t.Errorf("the turn was stopped %d times, want %d", got, c.stopped)
			}
		})
	}
}

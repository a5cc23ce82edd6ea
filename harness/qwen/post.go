package qwen

import (
	"crypto/rand"
	"encoding/json"
	"net"
	"strings"
	"time"
)

const postTimeout = 3 * time.Second

// post speaks version 1 of Qwen Code's cross-session protocol. The model is told that the text is not from its user.
func post(inbox, conversation, text string) error {
	token, socket, _ := strings.Cut(inbox, " ")
	conn, err := net.DialTimeout("unix", socket, postTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(postTimeout)) // a Unix socket always takes one
	type frame = map[string]any
	frames := json.NewEncoder(conn)
	if err := frames.Encode(frame{"msgV": 1, "type": "auth", "token": token}); err != nil {
		return err
	}
	return frames.Encode(frame{
		"msgV": 1, "type": "user", "msgId": rand.Text(), "fromName": "panetalk", "toSessionId": conversation,
		"message": frame{"role": "user", "content": text},
	})
}

// Command state does what a harness's plugin does, for a stand-in: state HARNESS STATE|EVENT…
//
// An EVENT is an engine.Event in JSON. Its action's title and mail are printed, and the mail counts as read.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"

	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

func main() {
	h, err := hub.Open(hub.Options{})
	check(err)
	agent, _ := h.Caller().Agent()
	conversation, err := plugin.Attach(h, plugin.Attachment{
		Harness: os.Args[1], Conversation: strconv.Itoa(agent.PID), Can: []string{hub.CanWake, hub.CanSteer},
	})
	check(err)
	for _, word := range os.Args[2:] {
		var event engine.Event
		if json.Unmarshal([]byte(word), &event) != nil {
			check(conversation.SetState(word))
			continue
		}
		action, err := (&engine.Session{Conversation: conversation}).Handle(event)
		check(err)
		check(conversation.MarkPlaced(engine.IDs(action.Mail)...))
		fmt.Print(action.Title, action.Text)
		if action.Wake {
			fmt.Println("woken")
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

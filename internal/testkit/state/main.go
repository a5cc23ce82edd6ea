// Command state does what a harness's plugin does, for a stand-in: state HARNESS STATE.
package main

import (
	"log"
	"os"
	"strconv"

	"panetalk/hub"
	"panetalk/hub/membership"
	"panetalk/hub/plugin"
)

func main() {
	h, err := hub.Open(hub.Options{})
	if err != nil {
		log.Fatal(err)
	}
	agent, _ := h.Caller().Agent()
	conversation, err := plugin.Attach(h, membership.Attachment{Harness: os.Args[1], Conversation: strconv.Itoa(agent.PID), Can: []string{hub.CanWake, hub.CanSteer}})
	if err == nil {
		err = conversation.SetState(os.Args[2])
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Command flood sends many numbered messages from one process, which is far quicker than a command for each.
//
//	flood FIRST COUNT TO...
//
// The recipients take turns. Each body is the machine's name and the number.
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"panetalk/hub"
)

func main() {
	first, _ := strconv.Atoi(os.Args[1])
	count, _ := strconv.Atoi(os.Args[2])
	to := os.Args[3:]
	h, err := hub.Open(hub.Options{Patience: time.Minute}) // a link may be frozen while it holds a lock
	if err != nil {
		log.Fatal(err)
	}
	caller := h.Caller()
	for n := first; n < first+count; n++ {
		if _, err := caller.Send(hub.Letter{To: []string{to[n%len(to)]}, Body: fmt.Sprintf("%s %d", h.Store().Machine(), n)}); err != nil {
			log.Fatal(err)
		}
	}
}

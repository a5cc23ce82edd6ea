// Command natsnode is a plain NATS server that reads a configuration file, and reads it again on SIGHUP.
package main

import (
	"log"
	"os"

	"github.com/nats-io/nats-server/v2/server"
)

func main() {
	options, err := server.ProcessConfigFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	node, err := server.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	node.ConfigureLogger()
	node.Start()
	node.WaitForShutdown()
}

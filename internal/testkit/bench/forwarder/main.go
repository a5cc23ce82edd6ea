// Command forwarder only execs its arguments. It is the least that any guard
// written in Go can cost, and so the peer of the guard's benchmark.
package main

import (
	"os"
	"syscall"
)

func main() {
	_ = syscall.Exec(os.Args[1], os.Args[1:], os.Environ())
	os.Exit(127)
}

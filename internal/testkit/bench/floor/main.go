// Command floor writes, syncs and renames one file in a folder. It is the least
// that any durable send written in Go can cost.
package main

import (
	"errors"
	"os"
)

func main() {
	file, err := os.CreateTemp(os.Args[1], ".new-")
	if err == nil {
		_, err = file.WriteString(os.Args[2])
		err = errors.Join(err, file.Sync(), file.Close(), os.Rename(file.Name(), file.Name()+".done"))
	}
	if err != nil {
		println(err.Error())
		os.Exit(1)
	}
}

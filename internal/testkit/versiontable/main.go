// Command versiontable prints, for .ci/versions, the name, oldest and newest tested version, and npm package of each program.
package main

import (
	"fmt"

	"panetalk/internal/versions"
)

func main() {
	for _, program := range versions.Table() {
		fmt.Println(program.Name, program.Oldest, program.Newest, program.Package)
	}
}

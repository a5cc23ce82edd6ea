package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"panetalk/guard/commands"
	"panetalk/mux/muxes"
)

func TestTheTableSaysWhoMayRunEachCommand(t *testing.T) {
	promised, err := os.ReadFile("../../testdata/promises/commands.txt") // which has those of the other binaries too
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(promised), "\n")
	var walk func(*cobra.Command)
	walk = func(command *cobra.Command) {
		lines = append(lines, command.CommandPath())
		for _, child := range command.Commands() {
			walk(child)
		}
	}
	walk(rootCommand())
	for _, line := range lines {
		args, ours := strings.CutPrefix(line, "panetalk ")
		if name, who := commands.Lookup(strings.Fields(args)); ours && who == commands.Unknown && muxes.All.Driver(name) == nil {
			t.Errorf("%q has no row in guard/commands/table.go, so the guard refuses it in any pane, window or job", name)
		}
	}
}

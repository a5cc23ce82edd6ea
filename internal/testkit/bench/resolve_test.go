package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
	"panetalk/resolve"
)

const resolvePhrase = "tell the billing reviewer on host-7 that the export is ready"

// fleet makes a directory in which resolvePhrase fits one agent, and each of its words many.
func fleet(size int) []resolve.Agent {
	roles := []string{"reviewer", "builder", "tester", "planner", "deployer"}
	projects := []string{"billing", "shop", "search", "atlas"}
	agents := make([]resolve.Agent, size)
	for i := range agents {
		role, project := roles[i%len(roles)], projects[i/len(roles)%len(projects)]
		agents[i] = resolve.Agent{
			Address: fmt.Sprintf("agent://claude/%08x", uint32(i)*2654435761), Harness: "claude", Role: role,
			Name: fmt.Sprint("lane-", i), State: "idle",
			Place: place.Place{
				Machine: fmt.Sprint("host-", 5+i/20), Mux: "tmux", Session: "lab", Window: fmt.Sprint(i % 20),
				WindowName: project + "-work", Pane: fmt.Sprint("%", i%20), Cwd: "/home/me/src/" + project,
				Project: project, Branch: fmt.Sprint("feat/ticket-", 1000+i),
			},
		}
	}
	return agents
}

// Linear time is the same time per agent at both sizes: a ratio of 1.
func BenchmarkResolvePerAgentAt10000And100(b *testing.B) {
	const large, small = 10000, 100
	side := func(size int) Side {
		agents := fleet(size)
		return Timed(fmt.Sprintf("%dx%d-agents", large/size, size), func() {
			for range large / size {
				if r, err := resolve.Phrase(resolvePhrase, agents, resolve.Agent{}); err != nil || r.Outcome != resolve.Match {
					b.Fatal(r.Explain(), err)
				}
			}
		})
	}
	Compare(b, 30, 1.5, side(large), side(small))
}

func BenchmarkResolveProcessOn200Agents(b *testing.B) {
	program, directory := filepath.Join(rig.Prefix(b), "bin", "resolve"), filepath.Join(b.TempDir(), "directory.json")
	data, err := json.MarshalIndent(fleet(200), "", "  ")
	if err == nil {
		err = os.WriteFile(directory, data, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
	side := func(name string, args ...string) Side {
		return Timed(name, func() {
			if err := exec.Command(program, args...).Run(); err != nil {
				b.Fatal(err)
			}
		})
	}
	Compare(b, 200, 0, side("resolve", "--directory", directory, resolvePhrase), side("help", "--help"))
}

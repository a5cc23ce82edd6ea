package place_test

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestProcessIsReadFromTheKernel(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	shell := w.CopyProgram("/bin/sh", "a) R 1 (b")
	job := w.Env("COLOUR=a=b").Start(shell, "-c", "sleep 600; :", "", "two words")
	line := place.Ancestry(rig.AwaitSleep(t, job.PID()).PID)

	p := line[1]
	equal(t, "pid", p.PID, job.PID())
	equal(t, "name", p.Name, "a) R 1 (b")
	equal(t, "parent", line[2].PID, os.Getpid())
	equal(t, "terminal", p.Terminal, false)
	equal(t, "executable", p.Executable(), shell)
	equal(t, "folder", p.Cwd(), w.Dir)
	equal(t, "variable", p.Env("COLOUR"), "a=b")
	equal(t, "part of a variable's name", p.Env("COLO"), "")
	if want := []string{shell, "-c", "sleep 600; :", "", "two words"}; !slices.Equal(p.Args(), want) {
		t.Errorf("args are %q, want %q", p.Args(), want)
	}
	w.Run("rm", shell).OK()
	equal(t, "executable after an upgrade", p.Executable(), shell)
	equal(t, "terminal of a person", rig.AwaitSleep(t, w.Terminal("sleep", "600").PID()).Terminal, true)
}

func TestLife(t *testing.T) {
	t.Parallel()
	child := rig.New(t).Command("sleep", "600")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	id := rig.AwaitSleep(t, child.Process.Pid).ID
	recycled, earlier, contained := id, id, id
	recycled.Start++
	earlier.Boot = "another boot"
	contained.Namespace = "another namespace"
	equal(t, "running", id.Liveness(), place.Alive)
	equal(t, "its pid used again", recycled.Liveness(), place.Dead)
	equal(t, "before a reboot", earlier.Liveness(), place.Dead)
	equal(t, "in a container", contained.Liveness(), place.Unknown)
	equal(t, "never recorded", place.ID{}.Liveness(), place.Unknown)

	_ = child.Process.Kill()
	rig.Wait(t, "the zombie to count as dead", func() bool { return id.Liveness() == place.Dead })
	_, err := place.Find(id.PID)
	equal(t, "a zombie is not found", errors.Is(err, fs.ErrNotExist), true)
	_ = child.Wait()
	equal(t, "collected", id.Liveness(), place.Dead)
	equal(t, "ancestors", len(place.Ancestry(id.PID)), 0)
	equal(t, "descendants", len(place.ProcessTree(id.PID)), 0)
}

func TestBelowListsParentsFirst(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Start("sleep", "600") // no relation
	root := w.Start("sh", "-c", "(sleep 600 & sleep 600; :) & sleep 600; :").PID()
	var tree []place.Process
	rig.Wait(t, "five processes", func() bool { tree = place.ProcessTree(root); return len(tree) == 5 })
	equal(t, "first", tree[0].PID, root)
	for i, p := range tree[1:] {
		if !slices.ContainsFunc(tree[:i+1], func(q place.Process) bool { return q.PID == p.Parent }) {
			t.Errorf("%+v comes before its parent", p)
		}
	}
}

func TestAProcessIsNotAContainersForStartingInTheSameTick(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	container := []string{"--pid", "--fork", "--kill-child"}
	w.InNamespace("true", container...)
	outside := rig.AwaitSleep(t, w.Start("sleep", "600").PID())
	inside := rig.AwaitSleep(t, w.Start(slices.Concat([]string{"unshare", "-Ur"}, container, []string{"sleep", "600"})...).PID())
	id := inside.IDInContainer()
	equal(t, "the container's own", inside.MayMatchContainerID(id), true)
	id.Start = outside.Start
	equal(t, "the host's", outside.MayMatchContainerID(id), false)
}

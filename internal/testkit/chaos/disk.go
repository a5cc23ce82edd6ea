package chaos

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// hasOwnMounts reports whether this process is in a mount namespace other than the one named.
func hasOwnMounts(outer string) bool {
	own, err := os.Readlink("/proc/self/ns/mnt")
	return err == nil && outer != "" && own != outer
}

// mountDisk puts a small disk of its own on a folder, until the test ends.
func mountDisk(t *testing.T, dir string) {
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=128m,mode=700", "chaos", dir).CombinedOutput(); err != nil {
		t.Fatalf("mount: %v: %s", err, out)
	}
	t.Cleanup(func() { _ = exec.Command("umount", "--lazy", dir).Run() }) // else the world reports that it cannot be removed
}

// A ballast is a file that takes all the room on a disk from [mountDisk].
type ballast struct{ *os.File }

func newBallast(dir string) (ballast, error) {
	file, err := os.Create(filepath.Join(dir, "ballast"))
	if err != nil {
		return ballast{}, err
	}
	// Without a name it is in nobody's way, and closing it frees the room.
	return ballast{file}, os.Remove(file.Name())
}

// fill writes until the disk is full. Call it again for what others have freed since.
func (b ballast) fill() {
	block := make([]byte, 1<<20)
	for {
		if _, err := b.Write(block); err != nil {
			return
		}
	}
}

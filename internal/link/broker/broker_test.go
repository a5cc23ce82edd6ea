package broker

import (
	"os"
	"testing"

	hubstore "panetalk/hub/store"
	"panetalk/internal/link/store"
)

func TestAStrayFileInTheStoreIsNoTrouble(t *testing.T) {
	folder := store.Folder{LinkDir: hubstore.LinkDir(t.TempDir())}
	if _, err := NewIdentity(folder); err != nil {
		t.Fatal(err)
	}
	b, err := Start(folder, store.Config{Listen: "127.0.0.1:-1"}) // any free port
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(folder.ServerDir()+"/jetstream/$G/streams/.snapshot", 0o700); err != nil {
		t.Error(err)
	}
	if err := b.Problem(); err != nil {
		t.Error(err)
	}
	if b.Stop(); b.Problem() == nil {
		t.Error("a server that has stopped reports no trouble")
	}
}

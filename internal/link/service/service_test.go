package service

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const awkward = `a "b" 100% <c> & d`

func TestLaunchdReadsAwkwardPathsBack(t *testing.T) {
	t.Setenv("PANETALK_HOME", "/"+awkward)
	argv := []string{"/" + awkward + "/panetalk-link", "link", "run"}
	var list struct {
		Argv      []string `xml:"dict>array>string"`
		Variables []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(named("darwin", baseName).text(argv, "/log")), &list); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(list.Argv, argv) || !slices.Contains(list.Variables, "/"+awkward) {
		t.Errorf("it holds %+v", list)
	}
}

// systemd-analyze only reads the file: it needs no manager, and starts nothing.
func TestSystemdAcceptsTheUnit(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("NOT RUN: there is no systemd-analyze")
	}
	dir := t.TempDir()
	t.Setenv("PANETALK_HOME", "/"+awkward)
	program, file := filepath.Join(dir, "100% a program"), filepath.Join(dir, "panetalk-link.service")
	for path, text := range map[string]string{program: "", file: unit([]string{program, "link", "run"}, dir+"/100% a log")} {
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	verify := exec.Command("systemd-analyze", "--user", "verify", file)
	verify.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir}
	out, err := verify.CombinedOutput()
	if err != nil || strings.Contains(string(out), "panetalk-link.service:") {
		t.Errorf("%v: %s", err, out)
	}
}

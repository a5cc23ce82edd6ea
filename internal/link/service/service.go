// Package service starts the link between machines at login, as a systemd or launchd user service.
package service

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"panetalk/internal/install/edit"
	"panetalk/mux/muxes"
)

const baseName = "panetalk-link"

// passed returns the variables by which the link finds the hub and the multiplexers.
func passed() []string {
	names := []string{"PANETALK_HOME", "PANETALK_MACHINE", "XDG_STATE_HOME", "XDG_CONFIG_HOME"}
	for _, driver := range muxes.All {
		if name := driver.Spec().FolderVar; name != "" {
			names = append(names, name)
		}
	}
	return append(names, "PATH")
}

// A Service is one hub's link, as the system's service manager knows it.
type Service struct {
	Path string // of the file that describes it

	text    func(argv []string, log string) string
	word    func(string) string // quotes an argument for that file
	enable  [][]string
	start   []string
	disable []string
}

// For returns the service for the hub in a folder. A hub that PANETALK_HOME names gets one of its own.
func For(hubDir string) Service {
	if os.Getenv("PANETALK_HOME") == "" {
		return named(runtime.GOOS, baseName)
	}
	return named(runtime.GOOS, fmt.Sprintf("%s-%08x", baseName, crc32.ChecksumIEEE([]byte(hubDir))))
}

// Running returns the installed services that run a program, for any hub.
func Running(program string) (services []Service) {
	files, _ := os.ReadDir(filepath.Dir(named(runtime.GOOS, baseName).Path)) // on error there are none
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))
		service := named(runtime.GOOS, name)
		if text, _ := os.ReadFile(service.Path); strings.HasPrefix(name, baseName) && strings.Contains(string(text), service.word(program)) {
			services = append(services, service)
		}
	}
	return services
}

func named(system, name string) Service {
	home := os.Getenv("HOME")
	if system == "darwin" {
		path, domain := filepath.Join(home, "Library/LaunchAgents", name+".plist"), "gui/"+strconv.Itoa(os.Getuid())
		return Service{
			Path: path, word: func(text string) string { return element("string", text) },
			text:   func(argv []string, log string) string { return plist(name, argv, log) },
			enable: [][]string{{"launchctl", "bootstrap", domain, path}},
			start:  []string{"launchctl", "kickstart", domain + "/" + name}, disable: []string{"launchctl", "bootout", domain + "/" + name},
		}
	}
	name += ".service"
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	return Service{
		Path: filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "systemd/user", name), text: unit, word: quoted,
		enable: [][]string{systemctl("daemon-reload"), systemctl("enable", name)},
		start:  systemctl("start", name), disable: systemctl("disable", name),
	}
}

// Installed reports whether the link starts at login.
func (s Service) Installed() bool {
	_, err := os.Stat(s.Path)
	return err == nil
}

// Install sets a command to start at login, and to restart if it fails. If the service manager refuses, nothing is left behind.
func (s Service) Install(argv []string, log string) error {
	if err := cmp.Or(s.Remove(), os.MkdirAll(filepath.Dir(s.Path), 0o755)); err != nil {
		return err
	}
	if err := edit.Replace(s.Path, []byte(s.text(argv, log)), 0o644); err != nil {
		return err
	}
	for _, command := range s.enable {
		if err := run(command); err != nil {
			return errors.Join(err, os.Remove(s.Path))
		}
	}
	return nil
}

// Start has the manager start the link now.
func (s Service) Start() error { return run(s.start) }

// Remove undoes [Service.Install].
func (s Service) Remove() error {
	if s.Installed() {
		_ = run(s.disable) // with its file gone it cannot start in any case
	}
	if err := os.Remove(s.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func run(argv []string) error {
	if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %s", strings.Join(argv, " "), cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	return nil
}

func environment(yield func(name, value string) bool) {
	for _, name := range passed() {
		value := os.Getenv(name)
		if name == "PANETALK_HOME" && value != "" {
			value, _ = filepath.Abs(value) // the hub was just opened by this path
		}
		if value != "" && !yield(name, value) {
			return
		}
	}
}

func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "%", "%%").Replace(text) + `"`
}

func unit(argv []string, log string) string {
	var text strings.Builder
	text.WriteString("[Unit]\nDescription=panetalk link\n\n[Service]\nExecStart=")
	for _, word := range argv {
		text.WriteString(quoted(word) + " ")
	}
	for name, value := range environment {
		text.WriteString("\nEnvironment=" + quoted(name+"="+value))
	}
	fmt.Fprintf(&text, "\nStandardError=append:%s\nRestart=on-failure\nRestartSec=5\n\n[Install]\nWantedBy=default.target\n", strings.ReplaceAll(log, "%", "%%"))
	return text.String()
}

func element(tag, content string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(content)) // writing to a builder cannot fail
	return "<" + tag + ">" + escaped.String() + "</" + tag + ">"
}

func plist(label string, argv []string, log string) string {
	var words, variables strings.Builder
	for _, word := range argv {
		words.WriteString(element("string", word))
	}
	for name, value := range environment {
		variables.WriteString(element("key", name) + element("string", value))
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key>%s
  <key>ProgramArguments</key><array>%s</array>
  <key>EnvironmentVariables</key><dict>%s</dict>
  <key>StandardErrorPath</key>%s
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict></plist>
`, element("string", label), &words, &variables, element("string", log))
}

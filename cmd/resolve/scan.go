package main

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"panetalk/resolve"
)

// scanPlain reads a directory as programs write it: a UTF-8 array of flat
// objects. For anything else it gives up, and decode has the word. It exists
// because encoding/json takes longer over 200 agents than the rest of the
// process together; a test holds the two to the same answers.
func scanPlain(text string) (agents []resolve.Agent, ok bool) {
	s := scanner{rest: text}
	if !utf8.ValidString(text) || !s.take('[') {
		return nil, false
	}
	agents = make([]resolve.Agent, 0, strings.Count(text, `"address"`))
	for more := true; more; more = s.take(',') {
		agents = append(agents, resolve.Agent{})
		if !s.agent(&agents[len(agents)-1]) {
			return nil, false
		}
	}
	return agents, s.take(']') && strings.Trim(s.rest, " \t\r\n") == ""
}

type scanner struct{ rest string }

// take passes white space, and then c if it is next.
func (s *scanner) take(c byte) bool {
	for i := range len(s.rest) {
		if next := s.rest[i]; next == c {
			s.rest = s.rest[i+1:]
			return true
		} else if next != ' ' && next != '\n' && next != '\t' && next != '\r' {
			break
		}
	}
	return false
}

func (s *scanner) agent(a *resolve.Agent) bool {
	if !s.take('{') {
		return false
	}
	for more := true; more; more = s.take(',') {
		key, ok := s.text()
		if !ok || !s.take(':') {
			return false
		}
		if field := fieldOf(a, key); field != nil {
			*field, ok = s.text()
		} else {
			ok = s.skip(key)
		}
		if !ok {
			return false
		}
	}
	return s.take('}') && a.Address != ""
}

// text reads a string that has no escapes.
func (s *scanner) text() (string, bool) {
	if !s.take('"') {
		return "", false
	}
	for i := range len(s.rest) {
		if c := s.rest[i]; c == '"' {
			text := s.rest[:i]
			s.rest = s.rest[i+1:]
			return text, true
		} else if c == '\\' || c < ' ' {
			break
		}
	}
	return "", false
}

// skip passes the value of a field that resolve has no use for.
func (s *scanner) skip(key string) bool {
	for i := range len(key) {
		if key[i] >= 'A' && key[i] <= 'Z' || key[i] >= utf8.RuneSelf {
			return false // encoding/json would take "Name" for "name"
		}
	}
	start := s.rest
	if _, ok := s.text(); ok {
		return true
	}
	s.rest = start
	end := strings.IndexAny(start, ",}")
	if s.take('[') {
		end = strings.IndexByte(start, ']') + 1
	}
	if end < 0 {
		return false
	}
	s.rest = start[end:]
	return json.Valid([]byte(start[:end]))
}

func fieldOf(a *resolve.Agent, key string) *string {
	switch key {
	case "address":
		return &a.Address
	case "harness":
		return &a.Harness
	case "role":
		return &a.Role
	case "name":
		return &a.Name
	case "project":
		return &a.Project
	case "machine":
		return &a.Machine
	case "mux":
		return &a.Mux
	case "session":
		return &a.Session
	case "window":
		return &a.Window
	case "window_name":
		return &a.WindowName
	case "pane":
		return &a.Pane
	case "cwd":
		return &a.Cwd
	case "branch":
		return &a.Branch
	case "server":
		return &a.Server
	case "state":
		return &a.State
	}
	return nil
}

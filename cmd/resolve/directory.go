package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"panetalk/internal/textfile"
	"panetalk/resolve"
)

const (
	largestDirectory = 64 << 20
	howToMakeOne     = `"panetalk roster --all --json" prints a good one`
)

// readDirectory reads a JSON array of roster entries from a file, or from standard input for "-".
func readDirectory(name string) ([]resolve.Agent, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, fmt.Errorf("cannot read the directory: %w; %s", err, howToMakeOne)
		}
		defer file.Close()
	}
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(min(info.Size(), largestDirectory)) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(file, largestDirectory+1)); err != nil {
		return nil, fmt.Errorf("cannot read the directory: %w; %s", err, howToMakeOne)
	} else if data.Len() > largestDirectory {
		return nil, fmt.Errorf("%s is over the limit of 64 MiB; %s", name, howToMakeOne)
	}
	text, err := textfile.Read(&data, largestDirectory)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	agents, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", name, err, howToMakeOne)
	}
	return agents, nil
}

// An entry is a roster entry as people write it: the window may be a JSON number as well as a string.
type entry struct {
	resolve.Agent
	Window textOrNumber `json:"window"`
}

type textOrNumber string

func (t *textOrNumber) UnmarshalJSON(data []byte) error {
	if data[0] >= '0' && data[0] <= '9' {
		*t = textOrNumber(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// decode reads the entries one by one, so that an error can name its line.
func decode(text string) ([]resolve.Agent, error) {
	line := func(offset int64) int {
		rest := strings.TrimLeft(text[offset:], ", \t\r\n")
		return 1 + strings.Count(text[:len(text)-len(rest)], "\n")
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); strings.TrimSpace(text) == "" {
		return nil, errors.New("the file is empty")
	} else if errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if first, _ := decoder.Token(); first != json.Delim('[') {
		return nil, fmt.Errorf(`line %d: a directory is an array of agents, and begins with "["`, line(0))
	}
	var agents []resolve.Agent
	for decoder.More() {
		var e entry
		var mistyped *json.UnmarshalTypeError
		start := decoder.InputOffset()
		switch err := decoder.Decode(&e); {
		case errors.As(err, &mistyped) && mistyped.Field == "":
			return nil, fmt.Errorf("line %d: an agent is an object, not a JSON %s", line(start), mistyped.Value)
		case errors.As(err, &mistyped):
			field := mistyped.Field[strings.LastIndexByte(mistyped.Field, '.')+1:]
			return nil, fmt.Errorf("the agent at line %d: %q must be text in quotes, not a JSON %s", line(start), field, mistyped.Value)
		case err != nil && !errors.Is(err, io.EOF):
			return nil, fmt.Errorf("line %d: %w", line(start), err)
		case e.Address == "":
			return nil, fmt.Errorf(`the agent at line %d has no "address"`, line(start))
		}
		e.Agent.Window = string(e.Window)
		agents = append(agents, e.Agent)
	}
	return agents, nil
}

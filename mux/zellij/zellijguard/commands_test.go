package zellijguard

import (
	"strings"
	"testing"

	"panetalk/guard/typing"
)

func TestWhatALineTypesAndWhere(t *testing.T) {
	type typed struct {
		session, pane string
		keys          typing.Keys
	}
	for line, want := range map[string]typed{
		"action|write-chars|hi there":                  {keys: "hi there"},
		"-slab|ac|write|104|+105|13":                   {"lab", "", "hi\r"},
		"-ds|lab|ac|paste|-p3|--|-p":                   {"lab", "3", "-p"},
		"--session=a|-s=b|ac|write-chars|x|-p|03":      {"b", "3", "x"},
		"ac|paste|--pane-id=terminal_7|x":              {"", "7", "x"},
		"ac|paste|-p|plugin_2|x":                       {"", "plugin_2", "x"},
		"ac|paste|-p|" + unknownText + "|x":            {keys: "x"},
		"ac|send-keys|h|Shift i|Space|Ctrl c|ENTER|F1": {keys: "hi \x03\r\x00"},
		"ac|send-keys|Ctrl m|NewKey":                   {keys: "\r" + typing.UnknownText},
		"ac|write|-p|3|--new|4|13":                     {keys: "\x04\r" + typing.UnknownText},
		"--new|-s|mine|ac|write-chars|x":               {keys: typing.UnknownText},
		"ac|new-action":                                {keys: typing.UnknownText},
		"new-command":                                  {keys: typing.UnknownText},
		"a|-c|lab":                                     {"lab", "", typing.UnknownText},
		"attach|--index|0":                             {unknownText, "", typing.UnknownText},
		"attach|-b|lab":                                {session: "lab"},
		"ac|write-chars|--help":                        {},
		"action|--help":                                {},
		"ac|dump-screen|file":                          {},
		"pipe|--name|x|hello":                          {},
		"ls":                                           {},
		"-V":                                           {},
	} {
		if r := read(strings.Split("zellij|"+line, "|")); (typed{r.session, r.pane, r.keys}) != want {
			t.Errorf("%s: got %+v, want %+v", line, r, want)
		}
	}
}

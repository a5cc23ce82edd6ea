package typing

import "testing"

func TestKind(t *testing.T) {
	for want, all := range map[Kind][]Keys{
		Control:   {"", "\r\r", "\x03" + NonPrinting, "\x1b[A\x1bOB\x1b[1;5C\x1b[3~", "\x1b[13;2u", "\t\x7f", "\x1bOA", "\x1b[27;16;127~", "\x1b[27;5;9~", "\x1b[27;5u"},
		Character: {"y", "7", "是", "\x15y\r", "é", "e\u0301", "\x1bb", "\x1bO", "\x1bA", "e\u0301\u0302\u0303"},
		Slash:     {"/new", "\x15/model a b \r\r", "/skill:a-b_2\t", "/talkative", "/résumé"},
		File:      {"@a/b.md", "@a.md \r"},
		Words: {
			"!", "#", "&", "?", "/", "@", "@ ", " ", "👍🏻", "\x1b[", "\u0301",
			"ok", "👍👍", "o^", "y\ry", "  ", "\x1bok", "\x1b[200~ok\x1b[201~", "\x1b[111u", "\x1b[27;2;111~", UnknownText, "/x" + UnknownText,
			"/a b c d", "/a\rb", "/a\x7f\x7fok", "/a/b", "/ a", " /a", "/a b\u00a0c\u00a0d", "@a b", "@a\rb",
			"\x1bOk", "\x1bxA", "\x1b[1", "\x1b[1x", "\x1b[1234567890A", "e\u0301\u0302\u0303\u0304", "/\u00a0",
			"/talk", "/TALK a", "/x:talk", "/mcp__x__talk", "/talk:2",
		},
	} {
		for _, keys := range all {
			if got := keys.Kind(); got != want {
				t.Errorf("%q is %s, want %s", keys, got, want)
			}
		}
	}
}

func TestEnter(t *testing.T) {
	for keys, want := range map[Keys][2]bool{
		"": {}, "y": {}, "\r": {true, true}, "\x15\n": {true, true}, "y\r": {true, false}, "\ry": {true, true}, "\x1b[27;2;13~": {true, true},
	} {
		if got := [2]bool{keys.Submits(), keys.SubmitsDraft()}; got != want {
			t.Errorf("%q submits, and submits a draft: got %v", keys, got)
		}
	}
}

func TestText(t *testing.T) {
	if got := Keys("\x15a\x1b[Db\t\r\x1b[13u").Text(); got != "ab\t\n\n" {
		t.Errorf("got %q", got)
	}
}

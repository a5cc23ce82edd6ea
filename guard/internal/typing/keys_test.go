package typing

import "testing"

func TestKind(t *testing.T) {
	for want, all := range map[Kind][]Keys{
		Control:   {"", "\r\r", "\x03" + Silent, "\x1b[A\x1bOB\x1b[1;5C\x1b[3~", "\x1b[13;2u", "\t\x7f"},
		Character: {"y", "\x15y\r", " ", "é", "e\u0301", "/", "@", "\x1bb"},
		Slash:     {"/new", "\x15/model a b \r\r", "/skill:a-b_2\t", "/talkative", "/résumé"},
		File:      {"@a/b.md", "@a.md \r"},
		Words: {
			"ok", "y\ry", "  ", "\x1bok", "\x1b[200~ok\x1b[201~", "\x1b[111u", "\x1b[27;2;111~", Unseen, "/x" + Unseen,
			"/a b c d", "/a\rb", "/a\x7f\x7fok", "/a/b", "/ a", " /a", "/a b\u00a0c\u00a0d", "@a b", "@a\rb",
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

func TestText(t *testing.T) {
	if got := Keys("\x15a\x1b[Db\r\x1b[13u").Text(); got != "ab\n\n" {
		t.Errorf("got %q", got)
	}
}

package kdl

import (
	"slices"
	"testing"
)

const layout = "\ufeff// a comment\r\nlayout {\r\n" + `pane command="sh" /* inline */ size=1 \
	focus=true { args "-c" r#"echo "hi" // }"# "a\"\\\n\u{e9}"; }
	pane { command "vi"; }
}`

func TestParse(t *testing.T) {
	panes := Parse(layout).Child("layout").Children
	if len(panes) != 2 || panes[0].Value("focus") != "true" || panes[1].Value("command") != "vi" {
		t.Fatalf("got %+v", panes)
	}
	if got, want := panes[0].Child("args").Args, []string{"-c", `echo "hi" // }`, "a\"\\\né"}; !slices.Equal(got, want) {
		t.Errorf("the arguments are %q, want %q", got, want)
	}
}

func FuzzAQuotedTextIsReadBackWhateverFollows(f *testing.F) {
	for cut := range layout {
		f.Add(layout[:cut])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Parse("name " + Quote(text) + "\n" + text).Value("name"); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	})
}

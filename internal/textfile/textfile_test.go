package textfile

import (
	"strings"
	"testing"
)

func TestTextIsReadAsSavedOrRefusedWithItsCause(t *testing.T) {
	for saved, want := range map[string]string{
		"":                                      "",
		"\xef\xbb\xbfsix is":                    "six is",
		"\xff\xfea\x00\x3d\xd8\x00\xde":         "a😀",
		"\xfe\xff\x00a\x00\xe9":                 "aé",
		"\xff\xfe" + strings.Repeat("a\x00", 6): "aaaaaa",
	} {
		if got, err := Read(strings.NewReader(saved), 6); got != want || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
	for saved, want := range map[string]string{
		"seven..":                                  "over the limit",
		"\xff\xfe" + strings.Repeat("a\x00", 7):    "over the limit",
		"\xff\xfe" + strings.Repeat("\xe9\x00", 4): "over the limit",
		"a\ncaf\xe9":                               "line 2 is not UTF-8",
	} {
		if _, err := Read(strings.NewReader(saved), 6); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", saved, err, want)
		}
	}
}

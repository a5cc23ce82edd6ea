package guard

import (
	"testing"

	"panetalk/guard/typing"
)

func TestATypedControl(t *testing.T) {
	for keys, want := range map[typing.Keys]string{
		"$talk deny a b": "deny", " /x:talk pause a": "pause", "/other pause a": "", "#talk pause a": "", "\r/ pause": "",
	} {
		if got := testGuard(nil).typedControl(keys); got != want {
			t.Errorf("%q: got %q, want %q", keys, got, want)
		}
	}
}

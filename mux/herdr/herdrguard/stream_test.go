package herdrguard

import "testing"

func TestGatheringEndsAtALineThatIsTooLong(t *testing.T) {
	lines := make(chan streamLine, 3)
	for _, line := range []streamLine{{text: "a\n"}, {tooLong: true}, {text: "b\n", tooLong: true}} {
		lines <- line
	}
	close(lines)
	if got := (&stream{lines: lines}).gather(nil); got != (streamLine{"a\n", true}) {
		t.Errorf("got %+v", got)
	}
}

package guard

import "testing"

func TestGatheringEndsAtALineThatIsTooLong(t *testing.T) {
	lines := make(chan inputLine, 3)
	for _, line := range []inputLine{{text: "a\n"}, {tooLong: true}, {text: "b\n", tooLong: true}} {
		lines <- line
	}
	close(lines)
	if got := (&herdrStream{lines: lines}).gather(nil); got != (inputLine{"a\n", true}) {
		t.Errorf("got %+v", got)
	}
}

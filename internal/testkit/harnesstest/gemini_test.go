package harnesstest

import "testing"

func TestTurnsThatGeminiKeepsOverACompactionCountOnce(t *testing.T) {
	const compacted = `{"id":"1","type":"user","content":[{"text":"the mail"}]}
{"id":"2","type":"gemini","model":"m","content":"Noted."}
{"id":"3","type":"user","content":[{"text":"<state_snapshot>A summary.</state_snapshot>"}]}
{"id":"4","type":"user","content":[{"text":"the mail"}]}
{"$patch":{"removeIds":["1","2"]}}
`
	const givenAgain = `{"id":"5","type":"user","content":[{"text":"the mail"}]}` + "\n"
	for file, want := range map[string]int{compacted: 1, compacted + givenAgain: 2} {
		if got := len(replayGemini(file).With("", "the mail")); got != want {
			t.Errorf("%d copies, want %d, in:\n%s", got, want, file)
		}
	}
}

package sample

import "testing"

func TestSample(t *testing.T) {
	if !between(1, 1, 3) || between(9, 1, 3) || steps(2) != 2 {
		t.Fail()
	}
}

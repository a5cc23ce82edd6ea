package typing

import "testing"

func TestAPlanWithAnythingInItIsNotEmpty(t *testing.T) {
	for n := range 8 {
		plan := Plan{Strokes: make([]Stroke, n&1), Launches: make([]Launch, n>>1&1), Openings: make([]Keys, n>>2)}
		if plan.Empty() != (n == 0) {
			t.Errorf("%+v: got %v", plan, plan.Empty())
		}
	}
}

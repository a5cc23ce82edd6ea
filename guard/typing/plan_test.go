package typing

import "testing"

func TestAPlanWithAnythingInItIsNotEmpty(t *testing.T) {
	for n := range 8 {
		plan := Plan{Inputs: make([]PaneInput, n&1), Launches: make([]Launch, n>>1&1), InitialPrompts: make([]Keys, n>>2)}
		if plan.Empty() != (n == 0) {
			t.Errorf("%+v: got %v", plan, plan.Empty())
		}
	}
}

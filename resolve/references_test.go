package resolve_test

import (
	"testing"

	"panetalk/resolve"
)

func TestACommandAboutAnUnspecifiedThingIsComposed(t *testing.T) {
	ops := []resolve.Agent{{Address: "agent://pi/1", Name: "ops", State: "idle"}}
	for message, compose := range map[string]bool{
		"apply the patch": true, "double check the math": true, "rename the variable": true, "compare the two": true,
		"recalibrate the flux": true, "restart the database": false, "run the tests": false, "delete the Makefile.old": false,
	} {
		r, err := resolve.Phrase("tell ops to "+message, ops, resolve.Agent{})
		if err != nil || r.Outcome != resolve.Match || r.Compose != compose {
			t.Errorf("%q: got %s with compose %v (error %v), want a match with compose %v", message, r.Outcome, r.Compose, err, compose)
		}
	}
}

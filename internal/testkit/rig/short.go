package rig

import "testing"

// SkipIfShort leaves a slow test out of ./test.sh -short, which lists it as not run, with the reason.
func SkipIfShort(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skip("left out by -short: " + reason)
	}
}

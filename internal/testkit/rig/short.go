package rig

import "testing"

// SkipIfShort leaves a slow test out of ./test.sh -short, which lists it as not run, with the reason.
func SkipIfShort(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skip("left out by -short: " + reason)
	}
}

// slowReason is set by [SlowMain].
var slowReason string

// SlowMain is [Main] for a package whose tests are slow wherever they need a world. -short runs only its others.
func SlowMain(m *testing.M, reason string) {
	slowReason = reason
	Main(m)
}

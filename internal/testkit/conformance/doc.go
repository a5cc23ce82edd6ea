// Package conformance holds the tests that every harness must pass alike. Each takes
// the harness as a parameter, and runs the real program against the scripted model.
package conformance

// Package conformance is the one suite that every harness passes: the real program, against the scripted model.
//
// Its tests are lists of scenarios. Each runs in every variant that the drivers in harnesstest declare, and
// none knows a harness by name. A harness's own folder uses [Run] for what is particular to it.
//
//	go test ./internal/testkit/conformance -run 'TestMail/^pi$/steers'
package conformance

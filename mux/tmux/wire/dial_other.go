//go:build !linux

package wire

import "time"

// dial has no way here to tell which program the server runs.
func dial(string, string, time.Duration) (int, error) { return 0, ErrNeedsClient }

func terminal() string { return "" }

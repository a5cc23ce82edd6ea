package typing

import "os"

// SameSocket reports whether two paths lead to one server.
func SameSocket(a, b string) bool {
	if a == b {
		return a != ""
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

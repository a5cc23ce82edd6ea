package typing

import "os"

// SameSocket reports whether two paths lead to one server.
func SameSocket(a, b string) bool {
	if a == b {
		return a != ""
	}
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB) // false if either is missing
}

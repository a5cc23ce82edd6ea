package hub

import "os"

// Exists reports whether this user has a hub, for those who must not make one by calling [Open].
func Exists() bool {
	dir, _, err := folders()
	if err == nil {
		_, err = os.Stat(dir)
	}
	return err == nil
}

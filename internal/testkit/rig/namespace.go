package rig

import "os/exec"

// InNamespace runs a script in user and mount namespaces of its own, where it
// can fill and limit what it likes. The flags go to unshare. Where namespaces
// cannot be made, the test is skipped.
func (w *World) InNamespace(script string, flags ...string) Result {
	w.t.Helper()
	unshare := append([]string{"unshare", "--user", "--map-root-user", "--mount"}, flags...)
	if _, err := exec.LookPath("unshare"); err != nil || w.Run(append(unshare, "true")...).Code != 0 {
		w.t.Skip("user namespaces cannot be made here")
	}
	return w.Run(append(unshare, "sh", "-ec", script)...)
}

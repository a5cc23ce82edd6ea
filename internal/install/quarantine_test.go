package install_test

import (
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestAQuarantinedArchiveIsNamedWithItsFix(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script := w.Write("archive/install.sh", w.Read(rig.Checkout()+"/install.sh"))
	w.Write("archive/bin/panetalk", "#!/bin/sh\necho started\n")
	w.Write(w.Bin+"/uname", "#!/bin/sh\necho Darwin\n")
	w.Write(w.Bin+"/xattr", "#!/bin/sh\n[ \"$1 $2\" = '-p com.apple.quarantine' ]\n")
	w.Run(script).Exits(1).Says("xattr -dr com.apple.quarantine")
	w.Write(w.Bin+"/xattr", "#!/bin/sh\nexit 1\n")
	w.Run(script).OK().Says("started")
}

package guard

import (
	"os"

	"panetalk/guard/typing"
	"panetalk/mux/herdr"
	"panetalk/mux/herdr/herdrguard"
)

// Herdr guards one call of herdr; argv begins with the program's name. Unless
// it returns a [*Refusal], it replaces this process with the real herdr.
//
// For `terminal session control`, whose keys come on standard input, it runs
// herdr as a child instead, and returns nil or an [*os/exec.ExitError].
func Herdr(argv []string, hub Hub) error {
	call, types := herdrguard.Parse(argv[min(1, len(argv)):])
	if !types {
		return become(herdr.Name, argv)
	}
	p := newPolicy(hub)
	if p == nil {
		return become(herdr.Name, argv)
	}
	plan := call.Plan(p.ancestry, typing.Pane{})
	if call.Streams && !plan.Empty() {
		stream := herdrStream{policy: p, call: call.Pinned(plan.Strokes[0].Pane), lines: readLines(os.Stdin)}
		return stream.run(argv, anyRefused(p.judge(plan, 0)))
	}
	if err := p.check(plan); err != nil {
		return err
	}
	return become(herdr.Name, argv)
}

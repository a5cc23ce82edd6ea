package shell

import (
	"slices"
	"strings"
)

func isInterpreter(program string) bool {
	return among(strings.TrimRight(program, "0123456789."), "python node bun deno perl ruby awk gawk")
}

// inline finds calls in the string literals of code in another language, written as a shell command or as an argument list.
func (f *finder) inline(code string, depth int) {
	starters := []string{"system", "subprocess", "popen", "exec", "spawn"}
	if !slices.ContainsFunc(starters, func(name string) bool { return strings.Contains(code, name) }) {
		return
	}
	var args []string
	run := func() {
		if len(args) > 1 {
			f.command(args, unknownText, depth+1)
		}
		args = nil
	}
	for code += `)"`; ; { // so that the last list is closed
		at := strings.IndexAny(code, `"'`)
		if at < 0 {
			run()
			return
		}
		list, _, closed := strings.Cut(code[:at], ")")
		var text string
		text, code, _ = strings.Cut(code[at+1:], code[at:at+1])
		if args != nil {
			if strings.Trim(list, ",[] \t\n") != "" { // a variable
				args = append(args, unknownText)
			}
			if closed {
				run()
			}
		}
		switch first, _, _ := strings.Cut(text, " "); {
		case args != nil || f.IsMuxOrPanetalk(text):
			args = append(args, text)
		case f.IsMuxOrPanetalk(first):
			f.script(text, nil, depth+1)
		}
	}
}

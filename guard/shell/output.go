package shell

import "strings"

// output returns what a simple cat, echo or printf command prints, or "" if that is not known.
func output(c simple) string {
	switch program, args := c.words[0], c.words[1:]; {
	case program == "cat" && len(args) == 0:
		return c.input
	case program == "echo":
		if len(args) > 0 && among(args[0], "-n -e") {
			args = args[1:]
		}
		return strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n") + "\n"
	case program == "printf" && len(args) > 0 && strings.Count(args[0], "%") == strings.Count(args[0], "%s"):
		return printed(strings.ReplaceAll(args[0], `\n`, "\n"), args[1:])
	}
	return ""
}

// printed is the output of printf, for a format with no other verb than %s.
func printed(format string, values []string) string {
	const longest = 1 << 20 // the format is used again until no value is left
	var text strings.Builder
	for parts := strings.Split(format, "%s"); text.Len() < longest; {
		text.WriteString(parts[0])
		for _, part := range parts[1:] {
			if len(values) > 0 {
				text.WriteString(values[0])
				values = values[1:]
			}
			text.WriteString(part)
		}
		if len(values) == 0 || len(parts) == 1 {
			return text.String()
		}
	}
	return ""
}

package talk

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"panetalk/hub"
)

// ControlFlags declares the flags of a control's verb, for /talk and the command alike.
// Call check once they are parsed.
func ControlFlags(flags *pflag.FlagSet, control *hub.Control) (check func() error) {
	switch control.Verb {
	case "allow":
		flags.IntVar(&control.Count, "count", 0, "allow this many messages (default 1, unless --for is given)")
		flags.Var((*Span)(&control.For), "for", "allow it for this long")
		flags.StringVar(&control.Max, "max", hub.Steering, "the highest priority allowed")
		flags.BoolVar(&control.Typing, "typing", false, "let FROM type into TO's pane instead, in its current or next turn")
	case "pair":
		flags.Var((*Span)(&control.For), "for", "for this long (default: until either exits)")
	case "approve":
		flags.BoolVar(&control.Remember, "remember", false, "keep the approval when either agent restarts")
	case "pause", "resume":
		flags.BoolVar(&control.All, "all", false, "every agent")
	}
	return func() error {
		if control.Typing && (flags.Changed("count") || flags.Changed("max")) {
			return errors.New("--count and --max are for messages: with --typing, give only --for")
		}
		// The hub would read a 0 as not given, and so as one message.
		if (flags.Changed("count") && control.Count == 0) || (flags.Changed("for") && control.For == 0) {
			return errors.New("a count or a time of 0 allows nothing: give more, or use revoke")
		}
		return nil
	}
}

// A Span is a flag's length of time.
type Span time.Duration

// Type is what the help calls the flag's value.
func (s *Span) Type() string { return "DUR" }

func (s *Span) String() string {
	if *s == 0 {
		return "0"
	}
	return time.Duration(*s).String()
}

// Set reads the flag's value.
func (s *Span) Set(text string) error {
	length, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return errors.New("write a length of time in seconds, minutes or hours, such as 30s, 10m or 48h")
	case length < 0:
		return errors.New("a length of time cannot be negative")
	}
	*s = Span(length)
	return nil
}

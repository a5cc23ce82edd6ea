package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"panetalk/hub/mail"
	"panetalk/hub/team"
	"panetalk/internal/textutil"
)

// View formats the result of a peek. The answer and screen are quoted, and cut so that the whole is about limit bytes, unless that is 0.
func View(view team.View, limit int) string {
	state := view.State
	if !view.Since.IsZero() {
		state += " for " + time.Since(view.Since).Round(time.Second).String()
	}
	rows := [][]string{{"place:", view.Where}, {"state:", state}}
	if view.Title != "" {
		rows = append(rows, []string{"title:", view.Title})
	}
	if view.Asks != "" {
		rows = append(rows, []string{"asks:", view.Asks})
	}
	for _, file := range view.Files {
		rows = append(rows, []string{"edited:", file})
	}
	text := Who(view.Agent) + "\n" + Table(rows)
	answer, screen := mail.Quote(view.Answer), mail.Quote(view.Screen)
	if room := max(limit-len(text), limit/4) / 2; limit > 0 {
		if len(answer) > room {
			answer = strings.ToValidUTF8(answer[:room], "") + fmt.Sprintf("…\n(Cut here: it has %d bytes.)\n", len(view.Answer))
		}
		if len(screen) > room {
			_, screen, _ = strings.Cut(screen[len(screen)-room:], "\n")
		}
	}
	if answer != "" {
		text += "Its last answer:\n" + answer
	}
	if screen == "" {
		return text + "No screen: " + textutil.Escape(cmp.Or(view.NoScreen, "its pane is empty")) + ".\n"
	}
	return text + "The end of its screen:\n" + screen
}

// Waited returns a line for each thing that was waited for.
func Waited(waited team.Waited) (text string) {
	for _, target := range waited.Targets {
		text += target.String() + "\n"
	}
	return text
}

// StopResults returns a line for each agent that was to be stopped.
func StopResults(results []team.StopResult) (text string) {
	for _, result := range results {
		text += named(result.Name, result.Address) + map[string]string{
			team.Stopped: " has stopped", team.Killed: " did not exit when asked, and was killed",
			team.AlreadyOffline: " was offline already", team.StillRunning: " is still running",
		}[result.Outcome]
		if result.WindowClosed {
			text += ", and its window is closed"
		}
		text += "\n"
	}
	return text
}

// Matches returns each message of a search, with its lines quoted.
func Matches(matches []mail.Match) string {
	var text strings.Builder
	for _, m := range matches {
		fmt.Fprintf(&text, "%s · %s · %s → %s\n%s", m.ID, m.SentAt.Local().Format(time.DateTime), m.FromName, m.ToName,
			mail.Quote(strings.Join(m.Lines, "\n")))
		if m.MoreLines > 0 {
			fmt.Fprintf(&text, "(%d more lines match: panetalk show %s)\n", m.MoreLines, m.ID)
		}
	}
	return text.String()
}

// Answers returns a group's answers, cut to share limit bytes unless that is 0, and then who gave none.
func Answers(all mail.Answers, limit int) string {
	var none string
	for _, one := range all.Unanswered {
		why, _, _ := strings.Cut(one.Why, "\n")
		none += "No answer: " + named(one.Name, one.To) + " · " + why + "\n"
	}
	if limit > 0 {
		limit = max(1, (limit-len(none))/max(1, len(all.Answers)))
	}
	return strings.TrimSpace(Messages(all.Answers, limit)+"\n"+none) + "\n"
}

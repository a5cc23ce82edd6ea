package rules

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nagent_sned = 1":             `line 3: unknown key "agent_sned": the keys here are agent_send`,
		"# one\r# two":                   "bare carriage return",
		"hops = 3":                       "line 1: unknown key \"hops\": move it under [limits]",
		"[limits]\nagent_send = 'never'": "line 2: unknown key \"limits.agent_send\": move it above",
		"[guard]\ntrusted = [\n'a',\n'b',\n]\nmod = 'off'":         `line 6: unknown key "guard.mod"`,
		"agent_send = 'sometimes'":                                 "line 1: agent_send cannot be",
		"#\nfirst_contact = 'no'":                                  "line 2: first_contact cannot be",
		"[guard]\nmode = 'on'":                                     "line 2: guard.mode cannot be",
		"[limits]\n\nhops = -1":                                    "line 3: hops is negative",
		"[limits]\nhops = 'many'":                                  "line 2: limits.hops must be a whole number",
		"limits = 1":                                               "line 1: limits must be a table that starts with [limits]",
		"tester = 'yes'":                                           "line 1: tester must be true or false",
		"[guard]\n\ntrusted = 'x'\nanswers = 1":                    "line 3: guard.trusted must be a list",
		"[[allow]]\nfrom = ['a']\nto = 'b'\n[[allow]]\nfrom = 'a'": "line 2: allow.from must be a string",
		"#\nagent_send = never":                                    "goes in quotes",
		"#\na = " + strings.Repeat("{a = ", 1001):                  "line 2: over 1000 brackets",
		"[[role]]\nrole = 'a'\npane = '*'\n[[role]]\npane = '*'\nrole = 'Human'":                                             `line 6: the role "Human" is reserved`,
		"[[allow]]\nfrom='a'\nto='b'\n[[allow]]\nfrom='a'\nto='b'\nmax='loud'\n[[allow]]\nmax='info'\n[[allow]]\nmax='info'": "line 7: allow.max cannot be",
		"[limits]\nmail_ttl = '7 days'":                                                    `line 2: "7 days" is not a length of time`,
		"[limits]\nmail_ttl = 60":                                                          "line 2: 60 is not a length of time",
		"[limits]\nstuck_after = '-1s'":                                                    "line 2",
		"agent_send = “never”":                                                             "curly quotes",
		"[allow]\nfrom = 'a'\nto = 'b'":                                                    "[[allow]]",
		"[[deny]]\nfrom = 'a'\nto = 'b'\n[[deny]]\nfrom = 'a'":                             "line 4: this [[deny]] needs both",
		"[[allow]]\nto = 'a'\nmax = 'interrupt'":                                           "line 1: this [[allow]] needs both",
		"[[role]]\nrole = 'a'":                                                             "line 1: this [[role]] needs",
		"[[role]]\nwindow = 'a'\npane = 'b'":                                               "line 1: this [[role]] needs",
		"[[role]]\nrole = 'a'\nwindow_name = 'lane-['":                                     "line 3:",
		"[[role]]\nrole = 'a'\nwindowname = 'x'":                                           `line 3: unknown key "role.windowname"`,
		"[[allow]]\nfrom='a'\nto='b'\nmax='info'\n[[allow]]\nfrom='a'\nto='b'\nmax='loud'": "line 8: allow.max cannot be",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestNoHintIsGivenThatDoesNotFit(t *testing.T) {
	for _, text := range []string{"agent_send = 'never' x", "[limits"} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error(), ";") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestTheDefaultsAreThoseOfTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(manual), "```toml\n")
	text, _, _ = strings.Cut(text, "```")
	var written Rules
	if _, err := toml.Decode(text, &written); err != nil || fmt.Sprint(written) != fmt.Sprint(*Default()) {
		t.Errorf("the manual has %+v, %v", written, err)
	}
}

func TestBracketsThatCloseAreNeverTooMany(t *testing.T) {
	if _, err := Parse(strings.Repeat("[[deny]]\nfrom = 'a'\nto = 'b'\n", 600) + "#" + strings.Repeat("[", 1000)); err != nil {
		t.Error(err)
	}
}

func TestARuleThatCoversNobodyIsDoubted(t *testing.T) {
	const sound = "[[allow]]\nfrom = '*'\nto = 'b'\n[[deny]]\nfrom = 'a'\nto = '*'\n"
	for text, want := range map[string]string{
		"": "<nil>",
		"[[deny]]\nfrom = 'a'\nto = 'human'\n" + sound:   `line 7: "human" is reserved`,
		"[[allow]]\nfrom = 'lane-*'\nto = 'b'\n" + sound: `line 7: invalid role "lane-*"`,
		"[[allow]]\nfrom = 'a'\nto = 'ann'":              `line 7: "ann" is an agent's name`,
	} {
		r, err := Parse(sound + text)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(r.Lint(func(word string) bool { return word == "ann" })); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestZeroLiftsALimitAndTheRestKeepTheirDefaults(t *testing.T) {
	r, err := Parse("[limits]\r\nmail_ttl = 0\r\nstuck_after = '0'\r\nhops = 0\r\n")
	want := Default().Limits
	want.MailTTL, want.StuckAfter, want.Hops = Span{}, Span{}, 0
	if err != nil || r.Limits != want || !r.Guard.Answers {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestTheFirstMappingThatFitsEveryFieldGivesTheRole(t *testing.T) {
	r, err := Parse(`role = [{branch = "feat*", project = "shop", role = "worker"}, {cwd = "~/src/*", role = "other"}]`)
	if err != nil {
		t.Fatal(err)
	}
	for want, fields := range map[string]map[string][]string{
		"worker": {"branch": {"feat/cart"}, "project": {"shop"}, "cwd": {"~/src/a"}},
		"other":  {"branch": {"feat/cart"}, "project": {"shed"}, "cwd": {"/home/me/src/a/b", "~/src/a/b"}},
		"":       {"branch": {"main"}, "project": {"shop"}},
	} {
		if got := r.MappedRole(func(field string) []string { return fields[field] }); got != want {
			t.Errorf("%v: got %q, want %q", fields, got, want)
		}
	}
}

package rules

import (
	"strings"
	"testing"
)

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nagent_sned = 1":             `line 3: unknown key "agent_sned": the keys here are agent_send`,
		"# one\r# two":                   "bare carriage return",
		"hops = 3":                       "line 1: unknown key \"hops\": move it under [limits]",
		"[limits]\nagent_send = 'never'": "line 2: unknown key \"limits.agent_send\": move it above",
		"[guard]\ntrusted = [\n'a',\n'b',\n]\nmod = 'off'":     `line 6: unknown key "guard.mod"`,
		"agent_send = 'sometimes'":                             "line 1: agent_send cannot be",
		"#\nfirst_contact = 'no'":                              "line 2: first_contact cannot be",
		"[guard]\nmode = 'on'":                                 "line 2: guard.mode cannot be",
		"[limits]\n\nhops = -1":                                "line 3: hops is negative",
		"[limits]\nhops = 'many'":                              "line 2",
		"[limits]\nmail_ttl = '7 days'":                        `line 2: "7 days" is no length of time`,
		"[limits]\nmail_ttl = 60":                              "line 2: 60 is no length of time",
		"[limits]\nstuck_after = '-1s'":                        "line 2",
		"agent_send = “never”":                                 "curly quotes",
		"[allow]\nfrom = 'a'\nto = 'b'":                        "[[allow]]",
		"[[deny]]\nfrom = 'a'\nto = 'b'\n[[deny]]\nfrom = 'a'": "line 4: this [[deny]] needs both",
		"[[allow]]\nto = 'a'":                                  "line 1: this [[allow]] needs both",
		"[[role]]\nrole = 'a'":                                 "line 1: this [[role]] needs",
		"[[role]]\nwindow = 'a'\npane = 'b'":                   "line 1: this [[role]] needs",
		"[[role]]\nrole = 'a'\nwindow_name = 'lane-['":         "line 3:",
		"[[role]]\nrole = 'a'\nwindowname = 'x'":               `line 3: unknown key "role.windowname"`,
		"[[allow]]\nfrom='a'\nto='b'\nmax='info'\n[[allow]]\nfrom='a'\nto='b'\nmax='loud'": "line 8: allow.max cannot be",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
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

package words

import (
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	for want, pairs := range map[Closeness]string{
		Plural:    "libraries=library library=libraries boxes=box patches=patch keys=key buses=bus prs=pr pr=prs",
		Inflected: "subscription=subscriber conversion=convert optimiser=optimization realiser=realization planner=plan organise=organizer organises=organizer apologise=apologizing analysis=analyst",
		Typo:      "serber=server xerver=server servex=server sevrer=server",
		Different: "parties=parry plan=plane plane=plan author=auth auth=author mops=maps laad=lead écran=écrin 12=13 a=as " +
			"submission=subject put=putty vision=vid",
	} {
		for pair := range strings.FieldsSeq(pairs) {
			typed, label, _ := strings.Cut(pair, "=")
			if got := Compare(typed, label); got != want {
				t.Errorf("%s: closeness %d, want %d", pair, got, want)
			}
		}
	}
	for word, want := range map[string]bool{"designers": true, "auditor": true, "typist": true, "design": false} {
		if HasDoerSuffix(word) != want {
			t.Errorf("IsDoer(%q) is not %v", word, want)
		}
	}
}

// Each token is shown as its words joined by "_", then "^" if it is a possessive, in «» if it is quoted.
func TestRead(t *testing.T) {
	for phrase, want := range map[string]string{
		"HTTPServer PRs c++ c# c":           "http_server prs c++ c# c",
		"crème cre\u0300me re\u200bview":    "creme creme review",
		"lane zero, lane seventeen":         "lane 0 , lane 17",
		"fourteen eighty two":               "1482",
		"twenty zero, twenty ten":           "200 , 2010",
		"one and two":                       "1 and 2",
		"lane one\ntwo tests fail":          "lane 1 2 tests fail",
		"the, like, reviewer":               "the reviewer",
		"the, you know, reviewer":           "the reviewer",
		"bob, like the rest":                "bob , like the rest",
		"the um reviewer":                   "the reviewer",
		"the, um, reviewer":                 "the reviewer",
		`"tell bob to stop"`:                "«tell» «bob» «to» «stop»",
		`"bob" or "ann"`:                    "«bob» or «ann»",
		`say "the workers' lead" now`:       "say «the» «workers^» «lead» now",
		`the 12" disk`:                      "the 12 disk",
		"see #12 in ~/.config, lab:1 w2:p1": "see 12 in config , lab_1 w_2_p_1",
		"bob:please bob:x1 bob:t":           "bob : please bob : x_1 bob : t",
		"one hundred and zero":              "100 and 0",
		"two hundred and five":              "205",
		"hundred two":                       "hundred 2",
		"_private -flag":                    "private - flag",
		"see ://x :1":                       "see : x : 1",
		"Ünï ｆｕｌｌ":                          "uni full",
		"smoke_tests":                       "smoke_tests",
	} {
		var got []string
		for _, token := range Read(phrase) {
			shown := strings.Join(token.Parts, "_")
			if token.Kind != Word {
				shown = token.Key
			}
			if token.Possessive {
				shown += "^"
			}
			if token.Quote != 0 {
				shown = "«" + shown + "»"
			}
			got = append(got, shown)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", phrase, strings.Join(got, " "), want)
		}
	}
}

func TestAQuoteMarkBelongsToItsToken(t *testing.T) {
	const phrase = `say "hello there" twice`
	var got []string
	for _, token := range Read(phrase) {
		got = append(got, phrase[token.Start:token.End])
	}
	if want := `say|"hello|there"|twice`; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

package promises

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

var (
	fenced   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	prompt   = regexp.MustCompile(`(?m)^([a-z-]*)\$ `)
	mention  = regexp.MustCompile("(?m)(?:^|[`|$] ?)(panetalk(?: [a-z]+)+)([^`\n|#]*)")
	flagWord = regexp.MustCompile(`[ \[](--[a-z][\w-]*)`)
	link     = regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)`)
	notSlug  = regexp.MustCompile(`[^\w -]`)
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	t.Helper()
	pages, _ := filepath.Glob(filepath.Join(rig.Checkout(), "docs/*.md"))
	top, _ := filepath.Glob(filepath.Join(rig.Checkout(), "*.md"))
	for _, path := range append(pages, top...) {
		text, err := os.ReadFile(path)
		check(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { t.Parallel(); test(t, path, string(text)) })
	}
}

// TestTheManualsSessionsRun plays each page's console blocks, in a world with three
// agents: after "$" as a person, after "ops-desk$" as that agent. The lines below
// a command must be in its output; "…" stands for any text.
func TestTheManualsSessionsRun(t *testing.T) {
	rig.SkipIfShort(t, "it runs every example of the manual")
	t.Parallel()
	eachPage(t, func(t *testing.T, _, text string) {
		callers := map[string]rig.Caller{}
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			if block[1] == "toml" && !strings.Contains(block[2], "[[keys.") && !strings.Contains(block[2], "[ui.") && !strings.Contains(block[2], "sandbox") {
				rules := rig.New(t)
				rules.Write(rules.Hub+"/rules.toml", block[2])
				rules.Run("panetalk", "rules", "check").OK()
			}
			if block[1] != "console" {
				continue
			}
			if len(callers) == 0 {
				w := fullWorld(t)
				callers[""] = w.Person()
				for _, name := range []string{"ops-desk", "billing-review", "billing-export"} {
					callers[name] = w.Join(name).Caller
				}
			}
			steps := prompt.Split(block[2], -1)[1:]
			for i, who := range prompt.FindAllStringSubmatch(block[2], -1) {
				play(t, callers[who[1]], steps[i])
			}
		}
	})
}

func play(t *testing.T, caller rig.Caller, step string) {
	t.Helper()
	command, shown, _ := strings.Cut(step, "\n")
	result := caller.Sh(command)
	if strings.TrimSpace(shown) == "" {
		result.OK()
	}
	for line := range strings.Lines(shown) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", ".*")
		if !regexp.MustCompile(strings.ReplaceAll(pattern, " ", " +")).MatchString(result.Stdout + result.Stderr) {
			t.Errorf("the manual shows %q for:\n%v", line, result)
		}
	}
}

// anchors returns the anchors that GitHub gives a page's headings.
func anchors(page string) (slugs []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		slugs = append(slugs, strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return slugs
}

func TestTheManualsLinksLeadToAPageAndAHeading(t *testing.T) {
	t.Parallel()
	eachPage(t, func(t *testing.T, path, text string) {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			file, anchor := cmp.Or(found[1], filepath.Base(path)), found[2]
			page, err := os.ReadFile(filepath.Join(filepath.Dir(path), file))
			if err != nil || anchor != "" && !slices.Contains(anchors(string(page)), anchor) {
				t.Errorf("a link leads nowhere: %s#%s", file, anchor)
			}
		}
	})
}

// TestTheManualNamesOnlyWhatExists covers the commands that cannot be played, such as those for another machine.
func TestTheManualNamesOnlyWhatExists(t *testing.T) {
	t.Parallel()
	known := commands(fullWorld(t), "panetalk")
	eachPage(t, func(t *testing.T, _, text string) {
		code := strings.Join(regexp.MustCompile("(?ms)^```(?:sh|console)\n.*?^```|`[^`\n]+`").FindAllString(text, -1), "\n")
		for _, found := range mention.FindAllStringSubmatch(code, -1) {
			words := strings.Fields(found[1])
			command := strings.Join(words[:2], " ")
			if len(words) > 2 && slices.ContainsFunc(known, func(line string) bool { return strings.HasPrefix(line, command+" ") && line[len(command)+1] != '-' }) {
				command += " " + words[2]
			}
			named := []string{command}
			own, _, _ := strings.Cut(found[2], " -- ")
			for _, flag := range flagWord.FindAllStringSubmatch(own, -1) {
				named = append(named, command+" "+flag[1])
			}
			if unknown := missing(named, known); len(unknown) > 0 && words[1] != "hook" && words[1] != "bridge" {
				t.Errorf("there is no %s", unknown[0])
			}
		}
	})
}

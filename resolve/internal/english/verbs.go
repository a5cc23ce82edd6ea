package english

import (
	"strings"

	"panetalk/resolve/internal/words"
)

// Auxiliaries are helping verbs, which can also begin a question.
const Auxiliaries words.List = `is are was were am be been has have had do does did will would shall should can could may might must`

// pasts are the irregular past tenses. Regular ones are known by their ending.
const pasts words.List = `broke went got made took came ran said saw sent left found gave kept lost told wrote built fell
	began became brought caught chose did drew forgot froze grew held hung knew meant met paid sat sold spent
	stood stuck thought threw understood woke won blew ate hid led done gone broken`

// verbs are common in messages between developers. When there is no punctuation, one of them shows where the message begins.
const verbs words.List = `abandon abort accept acknowledge add adjust agree allow amend analyse analyze announce answer
	appear apply approve archive arrive ask assign attach audit avoid await back backport begin benchmark bisect
	block break bring build bump call cancel carry catch change check checkout cherry-pick choose clean clear
	clone close collect come comment commit compare compile complete configure confirm connect consider contain
	continue convert copy cover crash create cut deal debug decide delete deliver depend deploy describe design die
	diff disable discard discuss document double-check download draft drop dump edit enable end ensure
	estimate execute exist expect expire explain export extend extract fail feel fetch figure file fill find finish fix
	flag flush focus follow force forget format forward freeze generate get give go grab halt hand handle hang
	happen help hit hold hurry ignore implement import improve include increase inform inspect install investigate join jump
	keep kick kill land launch leak leave let lint list listen load lock log look lose lower make mark mean measure
	mention merge migrate mind miss monitor move need note notify open pass paste patch pause pick ping plan post
	prepare print prioritise prioritize proceed profile promote prune publish pull purge push put quit raise
	reach read rebase reboot rebuild recheck record redeploy redo reduce refactor refresh regenerate reindex reject
	release reload remain remember remind remove rename reopen repeat replace reply report request require rerun re-run
	reset resolve respond restart restore resume retest retry return revert review revise rewrite roll rollback rotate run
	save say scale scan schedule search see seem send set share ship show shut sign skip sleep slow sort sound speed
	split squash stand start stash stay stop submit succeed suggest summarise summarize swap switch sync tag take talk tell
	test think throw tidy time touch track translate triage trigger trim try turn tweak unblock undo unlock update upgrade
	upload use validate verify wait wake want warn watch wipe work wrap write`

// IsVerb reports whether a word can be a command.
func IsVerb(word string) bool { return verbs.Has(word) }

// IsFinite reports whether a word is a verb that needs a subject before it.
func IsFinite(word string) bool {
	if Auxiliaries.Has(word) || IsPast(word) {
		return true
	}
	if stem, ok := strings.CutSuffix(word, "s"); ok {
		return IsVerb(stem) || IsVerb(strings.TrimSuffix(stem, "e")) || IsVerb(strings.TrimSuffix(stem, "ie")+"y")
	}
	return false
}

// IsPast reports whether a word is a past tense.
func IsPast(word string) bool {
	return pasts.Has(word) || len(word) > 4 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed")
}

// IsParticiple reports whether a word has the ending of "working" or "parked".
func IsParticiple(word string) bool {
	return strings.HasSuffix(word, "ing") || strings.HasSuffix(word, "ed")
}

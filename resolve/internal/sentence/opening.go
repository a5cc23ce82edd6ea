package sentence

import (
	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// opening reads a recipient that opens the text: "X: …", "@X …", "X, please …".
func (p *parser) opening() (order, bool) {
	for i, tries := 0, 0; i < len(p.t) && tries < 8; tries++ {
		if o, ok := p.openingAt(i); ok {
			return o, true
		}
		n := (leadIns + " " + english.Fillers + " " + english.Asides).At(p.t, i)
		if topic := topics.At(p.t, i); !p.t.IsWord(i + topic) {
			n = max(n, topic)
		}
		if !p.t.IsWord(i) {
			n = 1
		}
		if n == 0 {
			break
		}
		i += n
	}
	return order{}, false
}

func (p *parser) openingAt(i int) (order, bool) {
	const requests words.List = "please pls kindly can_you could_you would_you will_you do_you did_you are_you have_you"
	const notNames = leadIns + " " + english.Fillers + " " + english.Asides + " " + topics
	mention, isName := p.t.Key(i) == "@", p.x.Term(p.t, i).Exact.Is(labels.Name|labels.Role)
	manner := description.Manner(0)
	if mention {
		manner = description.Mention | description.Speaks
	}
	if p.greetsStranger(i) {
		return order{at: i, recipient: span{i, i + 1}, end: i + 1}, true
	}
	end := description.End(p.t, p.x, i, manner)
	if end == i || !isName && notNames.At(p.t, i) >= end-i || !isName && leadIns.Starts(p.t, i) && p.x.Term(p.t, i).Whole == 0 {
		return order{}, false
	}
	if _, noun := english.NounAt(p.t, i); noun == end-i && !isName {
		return order{}, false // "role: tester"
	}
	o := order{at: i, recipient: span{i, end}, end: end, known: description.Known(p.t, p.x, i, end)}
	if !o.known && !mention && topics.Has(p.t.Key(end-1)) {
		return order{}, false // "Small request: ask X …"
	}
	next := p.t.At(end)
	switch after := end + min(int(next.Kind-words.Word), 1); {
	case mention || next.Kind == words.Colon:
		return o, true
	case next.Kind == words.End:
		return o, false
	case requests.Starts(p.t, after):
		return o, !p.onlyMarks(p.skipAsides(after), len(p.t))
	case next.Kind == words.Pause || next.NewLine || next.Key == "!" || next.Key == "?":
		named := p.x.Term(p.t, i).Exact.Is(labels.Name) && p.t.IsWord(after+1) // a name needs no more qualifiers
		return o, (named || p.isClause(after)) && (o.known || !p.soundsLikeAside(o.recipient))
	}
	greeted := greetings.Within(p.t, 0, i)
	k, _ := p.leadIn(end)
	return o, description.Personal(p.t, p.x, i, end) && o.known && !english.IsFinite(next.Key) &&
		(greeted && next.Kind == words.Word || isName && speaking.Starts(p.t, k) && next.Key != "and")
}

const greetings words.List = "hey hi hello yo"

// greetsStranger reports whether token i is the unknown name of "hey Bob tell X …".
func (p *parser) greetsStranger(i int) bool {
	key := p.t.Key(i)
	own, _ := p.leadIn(i)
	verb, _ := p.leadIn(i + 1)
	return greetings.Has(p.t.Key(i-1)) && own == i && speaking.Starts(p.t, verb) && p.t.At(i).HasLetter() &&
		p.x.Term(p.t, i).Tokens == 0 && !english.IsGrammar(key) && !p.soundsLikeAside(span{i, i + 1})
}

// isClause reports whether the text from token i on says something, unlike one more qualifier.
func (p *parser) isClause(i int) bool {
	if p.onlyMarks(p.skipAsides(i), len(p.t)) {
		return false
	}
	for j := i; j < len(p.t); j++ {
		key := p.t.At(j).Key
		if english.IsFinite(key) && !english.NamingWords.Has(key) || english.Pronouns.Has(key) || key == "?" || p.t.At(j).Quote != 0 ||
			english.StartsMessage(key) || english.Openers.Has(key) || j > i+4 {
			return true
		}
	}
	return false
}

// soundsLikeAside tells "Great work, tell X" from "Bob, tell X", whose Bob nobody knows.
func (p *parser) soundsLikeAside(s span) bool {
	for i := s.from; i < s.to; i++ {
		if key := p.t.Key(i); english.StartsMessage(key) || english.IsFinite(key) || topics.Has(key) {
			return true
		}
	}
	return s.to-s.from > 1 && !english.Articles.Has(p.t.Key(s.from))
}

// overrules reports whether an order, and not the words that open the text, names the recipient.
func (p *parser) overrules(o, opening order) bool {
	if p.t.Key(opening.at) == "@" {
		return false
	}
	if o.at <= opening.at || o.at < opening.end && o.known {
		return o.known || !opening.known
	}
	// "Build: green. Tell the lead." has a topic, and then the one order.
	last := o.known && !o.negated && p.onlyMarks(p.skipAsides(o.end), len(p.t)) && p.isText(o.object) && o.start > opening.end+1
	personal := opening.known && description.Personal(p.t, p.x, opening.recipient.from, opening.recipient.to)
	if !personal {
		return last || readRequest(p.t[:opening.end]).asksForDraft() || !opening.known && p.soundsLikeAside(opening.recipient) && opening.recipient.to-opening.recipient.from > 2
	}
	next, _ := p.leadIn(opening.end + 1)
	listed := p.t.At(opening.end).Kind == words.Pause && description.Personal(p.t, p.x, next, next+2) && !speaking.Starts(p.t, next)
	return last && (listed || o.handover && words.List("all everything").Starts(p.t, o.object.from))
}

package sentence

import (
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/words"
)

// message gives the phrase less the person's own words. What is left is copied
// byte for byte; pieces that a cut has parted are joined by a space.
func (p *parser) message(phrase string) string {
	cuts := append(p.addressing(), p.cuts...)
	if p.skipLeadIns() < p.main.start {
		return p.without(phrase, cuts)
	}
	// Politeness before the order goes too, unless it is all there is: "Thanks! Tell X."
	if message := p.without(phrase, append(cuts, span{0, p.main.start})); message != "" || p.t.At(p.main.start-1).Kind != words.Stop {
		return message
	}
	return p.without(phrase, cuts)
}

// addressing gives the main order's words, less an object that says something.
func (p *parser) addressing() []span {
	const particles words.List = "over off on along out across"
	o := p.main
	object := o.object
	for !object.empty() && particles.Has(p.t.Key(object.to-1)) {
		object.to--
	}
	object.from = particles.Skip(p.t[:object.to], object.from)
	if p.isText(object) && (!definite.Within(p.t, object.from, object.to) || p.opensAt(p.skipAsides(o.end))) {
		return []span{{o.start, p.messageStart()}}
	}
	return []span{{o.start, object.from}, {object.to, p.recipientEnd()}}
}

func (p *parser) without(phrase string, cuts []span) string {
	cuts = slices.SortedFunc(slices.Values(cuts), func(a, b span) int { return a.from - b.from })
	message, joint, next := "", "", 0
	for _, cut := range append(cuts, span{len(p.t) + 1, len(p.t) + 1}) {
		if piece, mark := p.piece(phrase, span{next, cut.from}); piece != "" {
			message, joint = message+joint+piece, mark+" "
		}
		next = max(next, cut.to)
	}
	return message
}

// skipLeadIns passes the politeness and marks that open the text.
func (p *parser) skipLeadIns() int {
	i := 0
	for i < p.main.start {
		next, _ := p.leadIn(i)
		if next == i && p.t.IsWord(i) {
			break
		}
		i = max(next, i+1)
	}
	return i
}

// recipientEnd passes the bracket that closes a description: "the reviewer (on desk)".
func (p *parser) recipientEnd() int {
	return p.main.end + words.List(")").At(p.t, p.main.end)
}

// messageStart passes what stands between the recipient and the message: an
// aside, a colon, a leading "that" or "to".
func (p *parser) messageStart() int {
	i := p.recipientEnd()
	if !p.t.IsWord(i) && p.t.At(i).Kind != words.Pause || p.main.at == p.main.recipient.from && p.main.end == p.main.recipient.to {
		return i // nothing after "X:" is ours to drop
	}
	j := p.skipAsides(i)
	if p.main.to != "" && p.main.object.empty() { // "give X a heads-up that …"
		const stand = english.Articles + " quick short brief little friendly following"
		if k := stand.Skip(p.t, j); texts.Starts(p.t, k) && (p.opensAt(k+texts.At(p.t, k)) || p.t.Key(k+1) == "about") {
			i = k + texts.At(p.t, k)
			j = i
		}
	}
	if p.t.Key(j) == "and" { // "ping X and ask it to …"
		const again words.List = "tell ask remind warn let_it_know let_them_know let_him_know let_her_know say"
		if n := again.At(p.t, j+1); n > 0 && (n > 1 || !speaking.Starts(p.t, j+1) || words.List("it them him her for if whether").Has(p.t.Key(j+2))) {
			i = words.List("it them him her").Skip(p.t[:min(j+3, len(p.t))], j+1+n)
			j = i
		}
	}
	if p.main.manner&description.Speaks == 0 && p.onlyMarks(j, len(p.t)) {
		return len(p.t) // "ping X for me please"
	}
	const backward words.List = "about_it about_this about_that all_of_that all_of_this all_that all_this this that"
	if n := backward.At(p.t, j); n > 0 && p.skipLeadIns() < p.main.start && p.onlyMarks(j+n, len(p.t)) {
		return len(p.t) // "…; tell X about it"
	}
	if !p.opensAt(j) {
		return i
	}
	if p.t.Key(j) == "saying" && p.t.Key(j+1) == "that" {
		j++
	}
	if p.t.Key(j) == "that" && english.Auxiliaries.Has(p.t.Key(j+1)) {
		return j // "that's fine"
	}
	return j + 1
}

func (p *parser) opensAt(i int) bool {
	return p.t.At(i).Quote == 0 && (words.List("that to saying").Has(p.t.Key(i)) || p.t.At(i).Kind == words.Colon)
}

// piece gives the text of the tokens between two cuts, less the marks that
// tied it to them. The mark at its end is wanted again if more text follows.
func (p *parser) piece(phrase string, s span) (text, mark string) {
	cutAfter := s.to <= len(p.t)
	s.to = min(s.to, len(p.t))
	if s.from > s.to {
		return "", ""
	}
	start, end := 0, len(phrase)
	if s.from > 0 {
		// Only a mark that follows at once, or stands alone, is the sentence's:
		// the dashes of "--force" and the dot of ".env" are the message's.
		if token := p.t.At(s.from); token.Kind > words.Word && token.Quote == 0 && !token.NewLine && isJoint(phrase, token) && !p.opensAt(s.from-1) {
			s.from++
		}
		start = p.t.At(s.from - 1).End
	}
	if cutAfter {
		for s.to > s.from && (p.t.At(s.to-1).Kind == words.Pause && strings.Contains(",-–—(", p.t.At(s.to-1).Key) || p.t.At(s.to-1).Key == ";" || p.t.At(s.to-1).Kind == words.Colon) {
			if s.to--; strings.Contains(",;:", p.t.At(s.to).Key) {
				mark = p.t.At(s.to).Key
			}
		}
		if s.empty() {
			return "", ""
		}
		end = p.t.At(s.to - 1).End
	}
	return strings.TrimSpace(phrase[start:end]), mark
}

// isJoint reports whether a mark parts two clauses, rather than beginning a word.
func isJoint(phrase string, mark words.Token) bool {
	rest := phrase[mark.End:]
	return !strings.Contains("([{", mark.Key) && (rest == "" || rest[0] <= ' ' || mark.Kind == words.Colon || strings.Contains(",—、，", mark.Key))
}

package hub

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// A send without a key gets one that spells its first id, so nothing has to be stored for it.
const keyPrefix = "k_"

func keyOf(id string) string { return keyPrefix + strings.TrimPrefix(id, mail.Prefix) }

func groupID(first, address string) string { return mail.Prefix + ident.Derived(first, address) }

// named sums up the words by which the letter names its recipients.
func (s *sending) named() string { return ident.Derived(append([]string{s.ReplyTo}, s.To...)...) }

// begin readies the first delivery. It carries what a repeat needs to finish
// the others, and the key is bound to its id before it is committed.
func (s *sending) begin(header *mail.Header, group []string) error {
	header.Named = s.named()
	if len(group) > 1 {
		header.Group = group
	}
	if s.before != nil {
		if err := s.before(header.ID); err != nil {
			return err
		}
	}
	if s.Key == "" {
		return nil
	}
	return s.hub.mail.BindKey(ident.Box(s.from.Address), s.Key, header.ID)
}

// earlier returns the message that this sender has sent under the same key, or nil.
func (s *sending) earlier() *mail.Message {
	if s.Key == "" {
		return nil
	}
	id := s.hub.mail.Key(ident.Box(s.from.Address), s.Key)
	if id == "" && ident.Is(keyPrefix, s.Key) {
		id = mail.Prefix + strings.TrimPrefix(s.Key, keyPrefix)
	}
	message, err := s.hub.mail.Get(id, false)
	if err != nil || !owns(s.from, message.From.Address) || message.Sent.Past(s.hub.rules().Limits.MailTTL.Duration) {
		return nil
	}
	return message
}

// repeat reports an earlier send again. It sends only to those of a group whom that one did not reach.
func (s *sending) repeat(earlier *mail.Message, recipients []*record) error {
	group := earlier.Group
	if len(group) == 0 {
		group = []string{earlier.To.Address}
	}
	sameRecipients := len(recipients) == len(group) && !slices.ContainsFunc(recipients, func(r *record) bool {
		return !slices.ContainsFunc(group, func(address string) bool { return owns(r, address) })
	})
	sameOriginal := (s.original == nil && earlier.ReplyTo == "") || (s.original != nil && s.original.ID == earlier.ReplyTo)
	if earlier.Digest != s.digest() || (earlier.Named != s.named() && (!sameRecipients || !sameOriginal)) {
		return failure(BadInput, "key-reused", "the key %.80q was used for %s, which had other content or another recipient: use a new key", s.Key, earlier.ID)
	}
	s.first = earlier.ID
	var problems []error
	for _, address := range group {
		message, err := earlier, error(nil)
		if address != earlier.To.Address {
			message, err = s.hub.mail.Get(groupID(earlier.ID, address), false)
		}
		if err != nil {
			problems = append(problems, s.deliver(s.hub.recordOf(mail.Party{Address: address}), group))
			continue
		}
		s.sent.Deliveries = append(s.sent.Deliveries, Delivery{
			ID: message.ID, To: address, Name: partyLabel(message.To), Priority: message.Priority,
			Outcome: outcomeNow(message), Note: "this key was used before, so nothing was sent again",
		})
	}
	return cmp.Or(problems...)
}

package mail

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// A send without a key gets one that encodes its first message's id, so nothing has to be stored for it.
const keyPrefix = "k_"

func keyOf(id string) string { return keyPrefix + strings.TrimPrefix(id, mailbox.Prefix) }

func groupID(first, address string) string { return mailbox.Prefix + naming.HashID(first, address) }

// named returns a hash of the words by which the letter names its recipients.
func (s *sending) named() string { return naming.HashID(append([]string{s.ReplyTo}, s.To...)...) }

// begin prepares a delivery. The first one carries what a repeated send needs to finish the
// others, and the key is bound to its id before it is committed.
func (s *sending) begin(header *mailbox.Header, group []string) error {
	if s.before != nil {
		if err := s.before(header.ID); err != nil {
			return err
		}
	}
	if s.first != "" {
		return nil
	}
	header.Named = s.named()
	if len(group) > 1 {
		header.Group = group
	}
	if s.Key == "" {
		return nil
	}
	return s.Store.Mail.BindKey(naming.MailboxName(s.From.Address), s.Key, header.ID)
}

// earlier returns the message that this sender has sent under the same key, or nil.
func (s *sending) earlier() *mailbox.Message {
	if s.Key == "" {
		return nil
	}
	id := s.Store.Mail.Key(naming.MailboxName(s.From.Address), s.Key)
	if id == "" && naming.IsID(keyPrefix, s.Key) {
		id = mailbox.Prefix + strings.TrimPrefix(s.Key, keyPrefix)
	}
	message, err := s.Store.Mail.Get(id, false)
	if err != nil || !s.From.Owns(message.From.Address) || message.Sent.OlderThan(s.Store.Rules().Limits.MailTTL.Duration) {
		return nil
	}
	return message
}

// repeat reports an earlier send again. It sends only to those of a group whom that one did not reach.
func (s *sending) repeat(earlier *mailbox.Message, recipients []*directory.Record) error {
	group := earlier.Group
	if len(group) == 0 {
		group = []string{earlier.To.Address}
	}
	sameRecipients := len(recipients) == len(group) && !slices.ContainsFunc(recipients, func(r *directory.Record) bool {
		return !slices.ContainsFunc(group, func(address string) bool { return r.Owns(address) })
	})
	sameOriginal := (s.original == nil && earlier.ReplyTo == "") || (s.original != nil && s.original.ID == earlier.ReplyTo)
	if earlier.Digest != digestOf(&s.Letter) || (earlier.Named != s.named() && (!sameRecipients || !sameOriginal)) {
		return errs.KeyReused.New("the key %.80q was used for %s, which had other content or another recipient: use a new key",
			s.Key, earlier.ID)
	}
	s.first = earlier.ID
	var problems []error
	for _, address := range group {
		message, err := earlier, error(nil)
		if address != earlier.To.Address {
			message, err = s.Store.Mail.Get(groupID(earlier.ID, address), false)
		}
		if err != nil {
			problems = append(problems, s.deliver(identity.RecordAt(s.Store, address), group))
			continue
		}
		s.sent.Deliveries = append(s.sent.Deliveries, Delivery{
			ID: message.ID, To: address, Name: message.To.Label(), Priority: message.Priority,
			Outcome: outcomeNow(message), Note: "this key was used before, so nothing was sent again",
		})
	}
	return cmp.Or(problems...)
}

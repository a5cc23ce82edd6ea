package wire

import (
	"fmt"
	"strings"
)

// A Network is a set of linked machines, identified by the key of its admin machine: the one that ran `link serve`. Its
// subjects and streams carry its id, so several can share a cluster.
//
//	panetalk.NET.mail.TO.FROM      a batch from an outbox; kept until TO has taken it
//	panetalk.NET.state.FROM.WHAT   one agent's description, or the members; the latest is kept
//	panetalk.NET.beat.FROM         a machine's heartbeat; not kept
//	panetalk.NET.ask.FROM          a request to the admin machine, to join or to leave
//	panetalk.NET.inbox.ID.…        answers to one client
type Network struct{ AdminKey PublicKey }

// Any stands for every id in a subject.
const Any = "*"

func (n Network) subject(parts ...string) string {
	return "panetalk." + n.AdminKey.ID() + "." + strings.Join(parts, ".")
}

// Mail is the subject of batches from one machine to another.
func (n Network) Mail(to, from string) string { return n.subject("mail", to, from) }

// State is the subject of one thing that a machine says of itself.
func (n Network) State(from, what string) string { return n.subject("state", from, what) }

// Members is the subject of the admin machine's member list.
func (n Network) Members() string { return n.State(n.AdminKey.ID(), "members") }

// Beat is the subject of a machine's heartbeats.
func (n Network) Beat(from string) string { return n.subject("beat", from) }

// Ask is the subject of requests to the admin machine.
func (n Network) Ask(from string) string { return n.subject("ask", from) }

// Inbox is the prefix of the subjects on which a client gets answers.
func (n Network) Inbox(id string) string { return n.subject("inbox", id) }

// MailStream names the stream that holds mail on its way.
func (n Network) MailStream() string { return "panetalk-" + n.AdminKey.ID() + "-mail" }

// StateStream names the stream that holds the agent list and the member list.
func (n Network) StateStream() string { return "panetalk-" + n.AdminKey.ID() + "-state" }

// Sender returns the id of the machine that a subject says a message is from.
func Sender(subject string) string {
	parts := append(strings.Split(subject, "."), "", "", "", "")
	if parts[2] == "mail" {
		return parts[4]
	}
	return parts[3]
}

// Permissions are all that one client may do.
type Permissions struct {
	Publish   []string `json:"publish"`
	Subscribe []string `json:"subscribe"`
}

// Guest returns the permissions of an invitation: to ask to join, and hear the answer.
func (n Network) Guest(id string) Permissions {
	return Permissions{Publish: []string{n.Ask(id)}, Subscribe: []string{n.Inbox(id) + ".>"}}
}

// Member returns a machine's permissions: to publish as itself, and to read through the two consumers that the admin
// machine made for it.
func (n Network) Member(id string) Permissions {
	p := Permissions{
		Publish:   []string{n.Mail(Any, id), n.State(id, Any), n.Beat(id), n.Ask(Any), "$JS.API.STREAM.MSG.GET." + n.StateStream()},
		Subscribe: []string{n.Inbox(id) + ".>", n.Beat(Any)},
	}
	for _, stream := range []string{n.MailStream(), n.StateStream()} {
		consumer := stream + "." + id
		p.Publish = append(p.Publish, "$JS.API.CONSUMER.INFO."+consumer, "$JS.API.CONSUMER.MSG.NEXT."+consumer,
			"$JS.ACK."+consumer+".>", "$JS.ACK.*.*."+consumer+".>")
		if id == n.AdminKey.ID() {
			p.Publish = append(p.Publish, "$JS.API.STREAM.*."+stream, "$JS.API.CONSUMER.*."+stream+".>")
		}
	}
	if id == n.AdminKey.ID() {
		p.Publish, p.Subscribe = append(p.Publish, n.Inbox(Any)+".>"), append(p.Subscribe, n.Ask(Any))
	}
	p.Publish = append(p.Publish, "$JS.API.STREAM.INFO."+n.StateStream())
	return p
}

// User returns a machine's entry for the users in a nats-server.conf.
func (n Network) User(key PublicKey) string {
	list := func(subjects []string) string {
		return "[\n      \"" + strings.Join(subjects, "\",\n      \"") + "\"\n    ]"
	}
	p := n.Member(key.ID())
	return fmt.Sprintf("{\n  nkey: %s\n  permissions: {\n    publish: %s\n    subscribe: %s\n  }\n}\n", key, list(p.Publish), list(p.Subscribe))
}

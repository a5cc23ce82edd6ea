package store

import (
	"context"

	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// A Replicator is all that the rest of the hub knows of other machines. Package hub supplies it.
type Replicator interface {
	// Route says where a message for a recipient is stored: in the slot given, or in an outbox.
	Route(to mailbox.Party, slot mailbox.Slot) (mailbox.Slot, error)
	// Posted is told of each message that has been stored, and ReceiptAdded of each receipt.
	Posted(header *mailbox.Header)
	ReceiptAdded(message *mailbox.Message, receipt mailbox.Receipt) error
	// ApprovalRequested is told of a first contact that the person has been asked to approve.
	ApprovalRequested(from, to string)
	// ThreadStopped is told of a thread that its owner has stopped.
	ThreadStopped(id string) error
	// Recall tries to withdraw a message that is in transit, and returns it as it then is.
	Recall(message *mailbox.Message) (*mailbox.Message, error)
	// Unreachable says why an agent's machine cannot be reached, or "".
	Unreachable(r *directory.Record) string
	// ExplainMachine explains a phrase that seems to name a machine on which no agent is known.
	ExplainMachine(name string) string
	// Script returns the scripts of another machine, or nil if the address names none.
	Script(address string) *directory.Record
	// Query asks the machine that holds an agent, and decodes its answer into value.
	Query(ctx context.Context, q Query, value any) error
}

// A Query is a question about an agent, which the agent's machine checks and answers.
type Query struct {
	Kind        string
	From, About *directory.Record
	Asked       bool // it is asked in a human turn
}

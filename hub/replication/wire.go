package replication

import (
	"time"

	"panetalk/hub/policy"
	"panetalk/hub/store/mailbox"
	"panetalk/place"
)

// A WireItem is one item that is sent to another machine. Exactly one of the fields
// after Age is set; an item with no known field is skipped.
type WireItem struct {
	Seq int64         `json:"seq,omitempty"` // its sequence number in the outbox, which only increases
	Age time.Duration `json:"age,omitempty"` // so that no two clocks are compared

	Mail     *WireMessage     `json:"mail,omitempty"`
	Status   *StatusUpdate    `json:"news,omitempty"`
	Control  *policy.Control  `json:"control,omitempty"` // its agents are addresses
	Question *approvalRequest `json:"question,omitempty"`
	Query    *wireQuery       `json:"query,omitempty"`
	Result   *wireResult      `json:"result,omitempty"`
	Cancel   string           `json:"cancel,omitempty"`
	Stop     string           `json:"stop,omitempty"`    // a thread
	StatusOf []string         `json:"enquire,omitempty"` // ids whose status is wanted
	Arrived  int64            `json:"arrived,omitempty"` // all of the other's outbox up to here has come
}

// A WireMessage is a message, with its sender as the rules need it.
type WireMessage struct {
	Header mailbox.Header `json:"header"`
	Body   string         `json:"body"`
	Sender *AgentInfo     `json:"sender,omitempty"`
}

// An approvalRequest is a first contact that waits for the person, by its agents' addresses.
type approvalRequest struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// A StatusUpdate holds a message's whole status, so that a later one makes up for any that was lost.
type StatusUpdate struct {
	ID       string            `json:"id"`
	State    mailbox.State     `json:"state,omitempty"` // empty if it never came
	Receipts []mailbox.Receipt `json:"receipts,omitempty"`
}

// An AgentInfo is what a machine tells the others of one of its agents.
type AgentInfo struct {
	Address        string      `json:"address"`
	Gone           bool        `json:"gone,omitempty"`
	Harness        string      `json:"harness,omitempty"`
	Name           string      `json:"name,omitempty"`
	Role           string      `json:"role,omitempty"`
	RoleVerified   bool        `json:"vouched,omitempty"`
	Place          place.Place `json:"place,omitzero"`
	Can            []string    `json:"can,omitempty"`
	Guarded        bool        `json:"guarded,omitempty"`
	AnswersQueries bool        `json:"queries,omitempty"` // its machine answers them, as the first release does not
	State          string      `json:"state,omitempty"`
	Former         []string    `json:"former,omitempty"`
	Joined         time.Time   `json:"joined,omitzero"` // only ever compared with that of the same machine's others

	Since       time.Time `json:"since,omitzero"` // moves only with State, so it costs no message of its own
	Title       string    `json:"title,omitempty"`
	HarnessName string    `json:"harness_name,omitempty"`
}

package replication

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/team"
)

// queryTimeout is how long a query waits for its result. One that is older on arrival is not answered.
const queryTimeout = 15 * time.Second

// A wireQuery asks a machine about one of its agents.
type wireQuery struct {
	ID     string     `json:"id"`
	Kind   string     `json:"kind"`
	About  string     `json:"about"`
	From   string     `json:"from"`
	Sender *AgentInfo `json:"sender,omitempty"`
	Asked  bool       `json:"asked,omitempty"`
}

// A wireResult answers a query with a value, or with the error that refused it.
type wireResult struct {
	ID    string          `json:"id"`
	Value json.RawMessage `json:"value,omitempty"`
	Kind  errs.Kind       `json:"kind,omitempty"`
	Error *errs.Error     `json:"error,omitempty"`
}

// Query goes through the outbox, so it arrives after all the mail that was sent before it.
func (rep replicator) Query(ctx context.Context, q store.Query, value any) error {
	h, peer := rep.store, q.About.Peer
	if !q.About.AnswersQueries {
		return errs.OlderRelease.New("%s is on %s, which runs a panetalk too old for wait and peek: upgrade it and restart the link on "+
			"both machines. Until then use panetalk ask, or wait for a message's id", identity.Label(h, q.About), peer)
	}
	if unreachable(h, peer) != "" {
		return errs.Unreachable.New("%s is on %s, which cannot be reached: see panetalk link status", identity.Label(h, q.About), peer)
	}
	query := wireQuery{ID: naming.Random(), Kind: q.Kind, About: q.About.Address, From: q.From.Address, Asked: q.Asked}
	if q.From.IsAgent() {
		sender := infoOf(h, q.From)
		query.Sender = &sender
	}
	result, err := exchange(ctx, h, peer, query)
	switch {
	case err != nil:
		return h.Wrap(err)
	case result.Error != nil:
		code := errs.Named(min(max(result.Kind, errs.NotFound), errs.Broken), bounded(result.Error.Code, identity.MaxName))
		return code.New("on %s: %s", peer, bounded(strings.ReplaceAll(result.Error.Message, "\n", "; "), store.MaxDetail))
	case json.Unmarshal(result.Value, value) != nil:
		return errs.BadAnswer.New("%s gave an answer that cannot be read: run the same release of panetalk on both machines", peer)
	}
	return nil
}

// exchange holds a lock while it waits. A result is stored only while that lock is held, and is removed with it.
func exchange(ctx context.Context, h *store.Store, peer string, query wireQuery) (result wireResult, err error) {
	disk.DiscardOld(2*queryTimeout, disk.Paths(h.PeerQueriesDir(peer))...) // left by callers that were killed
	claim, answer := h.PeerQueryFiles(peer, query.ID)
	lock, err := disk.Acquire(claim, h.Timeout)
	if err != nil {
		return result, err
	}
	defer disk.Discard(claim, answer)
	defer lock.Release()
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	changes := h.Changes(ctx)
	if err := queueSyncItem(h, peer, WireItem{Query: &query}); err != nil {
		return result, err
	}
	for range changes {
		if disk.ReadJSON(answer, &result) == nil {
			return result, nil
		}
	}
	return result, errs.NoResponse.New("%s did not answer in time: see panetalk link status, then try again", peer)
}

func receiveQuery(h *store.Store, peer string, query *wireQuery, age time.Duration) error {
	if age > queryTimeout || !naming.IsID("", query.ID) {
		return nil
	}
	result := wireResult{ID: query.ID}
	if value, err := serveQuery(h, peer, query); err != nil {
		result.Error = errs.As(h.Wrap(err))
		result.Kind = result.Error.Kind
	} else {
		result.Value = disk.JSON(value)
	}
	return queueSyncItem(h, peer, WireItem{Result: &result})
}

// serveQuery answers a query. It trusts the caller's identity only as far as it would a message sender's.
func serveQuery(h *store.Store, peer string, query *wireQuery) (any, error) {
	claimed := WireMessage{Header: mailbox.Header{From: mailbox.Party{Address: query.From}}}
	header := claimed.header(peer, 0)
	from, err := remoteSender(h, &header, query.Sender)
	if err != nil {
		return nil, err
	}
	about, err := localRecipient(h, bounded(query.About, maxAddress))
	if err != nil {
		return nil, err
	}
	return team.Serve(context.Background(), h, store.Query{Kind: query.Kind, From: from, About: about, Asked: query.Asked})
}

func receiveResult(h *store.Store, peer string, result *wireResult) {
	claim, answer := h.PeerQueryFiles(peer, result.ID)
	if disk.Held(claim) && disk.Replace(answer, disk.JSON(result)) == nil { // else the query times out
		h.Notifier().Notify()
	}
}

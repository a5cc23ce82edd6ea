package replication

import (
	"errors"
	"slices"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/threads"
	"panetalk/place"
)

// receiveControl applies a control that the person gave on another machine.
func receiveControl(h *store.Store, peer string, control policy.Control, age time.Duration) error {
	if problem := policy.CheckControl(&control); problem != nil {
		return problem
	}
	if control.For > 0 {
		control.For -= age
		if control.For <= 0 {
			return nil
		}
	}
	var agents []*directory.Record
	for _, address := range control.Agents {
		if !isAgentAddress(address) {
			return errs.NotAnAgent.New("invalid agent address %.80q", address)
		}
		r, err := roster.ByAddress(h, address)
		if err != nil {
			r = &directory.Record{Address: address} // its description is yet to come, and a control goes by address
		} else if r, err = identity.EnsureRecord(h, r); err != nil {
			return err
		}
		agents = append(agents, r)
	}
	_, err := policy.Apply(h, control, agents, naming.Human+"://"+identity.UserName()+"@"+peer)
	return err
}

// receiveApprovalRequest records a first contact that another machine has asked the person about, so that it can be answered here too.
func receiveApprovalRequest(h *store.Store, q approvalRequest) error {
	from, to := h.Agents.ByAddress(q.From), h.Agents.ByAddress(q.To)
	if from == nil || to == nil {
		return nil // the notice that follows says how to answer in any case
	}
	if err := policy.SetConsent(h, from, to, policy.PairAsked, true); !errors.Is(err, policy.ErrAsked) {
		return err
	}
	return nil
}

// receiveStop stops this machine's part of a thread that another machine has stopped.
func receiveStop(h *store.Store, id string) error {
	t, err := threads.Load(h, id)
	if t != nil && t.Members[0].Peer != "" {
		_, err = mail.CancelThread(h, id)
	}
	return err
}

// ShareControl has a control carried out on every linked machine, so that sender's and receiver's rules agree.
func ShareControl(h *store.Store, control policy.Control, agents []*directory.Record) error {
	if control.Typing {
		return nil // panes are on one machine
	}
	control.Agents = nil
	for _, r := range agents {
		control.Agents = append(control.Agents, r.Address)
	}
	for peer := range linkedPeers(h) {
		concerned := len(agents) == 0 || slices.ContainsFunc(agents, func(r *directory.Record) bool { return r.Peer == peer })
		if concerned && h.Agents.Reach(peer) != place.Alive {
			h.Warnf("%s cannot be reached, so this applies there once it is back", peer)
		}
	}
	return queueSyncItemForAll(h, WireItem{Control: &control})
}

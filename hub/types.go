package hub

import (
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/hub/overview"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/threads"
)

// The types of the API. Each is declared by the package that makes it.
type (
	Agent       = profile.Agent      // an entry of the roster
	Error       = errs.Error         // says what happened and what to do next
	Kind        = errs.Kind          // a class of [Error]; its value is the exit code
	Letter      = mail.Letter        // a message to be sent
	Sent        = mail.Sent          // the result of a send
	Delivery    = mail.Delivery      // the result for one recipient
	Draft       = mail.Draft         // a message that was not sent
	Message     = mail.Message       // mail as its reader gets it
	Trace       = mail.Trace         // a message and what has become of it
	Receipt     = mail.Receipt       // one state that a message has reached
	Thread      = threads.Thread     // a conversation with one owner
	Control     = policy.Control     // one of the person's orders
	Explanation = policy.Explanation // says whether one may write to another, and why
	Stall       = policy.Stall       // a refusal that waits for the person
	Event       = store.Event        // one line of the audit trail
	LogFilter   = overview.LogFilter // picks events
	Status      = overview.Status    // counts what needs the person
)

// MaxBody is the length in bytes of the longest message.
const MaxBody = mail.MaxBody

// The priorities, most urgent first.
const (
	Interrupt = rules.Interrupt
	Steering  = rules.Steering
	Advisory  = rules.Advisory
	Info      = rules.Info
)

// The reports that a reply can make.
const (
	NeedsInput = mailbox.NeedsInput
	Complete   = mailbox.Complete
)

// The outcomes of a send, best first.
const (
	Delivered    = mail.Delivered
	Queued       = mail.Queued
	MaybeSent    = mail.MaybeSent
	NotDelivered = mail.NotDelivered
)

// The states of an agent.
const (
	Idle    = profile.Idle
	Busy    = profile.Busy
	Waiting = profile.Waiting
	Offline = profile.Offline
	Unknown = profile.Unknown
)

// What an agent's harness can do.
const (
	CanWake      = profile.CanWake
	CanSteer     = profile.CanSteer
	CanInterrupt = profile.CanInterrupt
	CanRead      = profile.CanRead
	CanTurns     = profile.CanTurns
)

// The kinds of error.
const (
	NotFound  = errs.NotFound
	BadInput  = errs.BadInput
	Tie       = errs.Tie
	Refused   = errs.Refused
	Uncertain = errs.Uncertain
	Broken    = errs.Broken
)

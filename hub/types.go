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

// The types of the API are declared by the packages that make them.

type (
	// Agent is an entry of the roster.
	Agent = profile.Agent
	// Error says what happened and what to do next.
	Error = errs.Error
	// Kind is a class of [Error]; its value is the exit code.
	Kind = errs.Kind
	// Letter is a message to be sent.
	Letter = mail.Letter
	// Sent is the result of a send.
	Sent = mail.Sent
	// Delivery is the result for one recipient.
	Delivery = mail.Delivery
	// Draft is a message that was not sent.
	Draft = mail.Draft
	// Message is mail as its reader gets it.
	Message = mail.Message
	// Trace is a message and what has become of it.
	Trace = mail.Trace
	// Receipt is one state that a message has reached.
	Receipt = mail.Receipt
	// Thread is a conversation with one owner.
	Thread = threads.Thread
	// Control is one of the person's instructions to the hub.
	Control = policy.Control
	// Explanation says whether one may write to another, and why.
	Explanation = policy.Explanation
	// Stall is a refusal that waits for the person.
	Stall = policy.Stall
	// Event is one line of the audit trail.
	Event = store.Event
	// LogFilter picks events.
	LogFilter = overview.LogFilter
	// Status counts what needs the person's attention.
	Status = overview.Status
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

package talk

import (
	"fmt"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/hub/turns"
	"panetalk/internal/render"
	"panetalk/resolve"
)

// The parts of what the model is told about a sentence that is left to it.
const (
	ordinaryPrompt = "It names no agent, and nothing has been sent. Treat it as an ordinary prompt from them."

	decideFirst = `Nothing has been sent. Work out what they want:
- If it is a question or a remark for you, or a doubt about whether to write, answer it yourself and send nothing.
  talk_find shows each agent's state.
- If they correct themselves, follow the correction alone. If they take it back or say not to, send nothing.
- If it has work for you as well, do that work.
- If they want an agent told or asked something, write that message.
- If you cannot tell, ask them.`

	writeMessage = "Nothing has been sent. Do any work that it asks of you, and write the message that they describe."

	writeHandover = "Nothing has been sent. Write a handover brief under three headings: Done (what is finished, and how it was checked), " +
		"Your turn (what they are to do next), Where (folder, branch, files, commands)."

	howToWrite = `The reader has none of your context. Spell out whatever "that", "it" or "your changes" stands for: paste the error, ` +
		`name the files, the branch and the commands. Keep your human's meaning and their language, add no request of your own, ` +
		`and copy commands, flags and quoted text exactly. If you cannot tell what a word points at, ask them and do not guess.`

	waitForIt = "If the message is to wait for something (a time, a push, a test), never send it before that has happened. "
	mayWait   = "If your turn ends first, say that it is still to be sent: you may send it once in a later turn, " +
		"unless they have taken it back."
	mayNotWait = "If that cannot be in this turn, send nothing, and say that they will have to remind you."

	showDraft  = "They want a draft: show it in your answer and stop. Send nothing until they say so, and then only to:"
	sendOnlyTo = "Send with talk_send, by address, once to each. Only if they want you to work with the answer, or to go on for " +
		"more rounds, use talk_ask as often as that takes. You can write to no other agent in this turn than:"
)

// handToModel begins a human turn, pinned (limited) to the recipients that the person named, and returns the model's instruction.
func (s Session) handToModel(r request) Result {
	sure := r.Outcome != resolve.Unsure
	pin := turns.Pin{To: r.to, Draft: r.Draft && len(r.to) > 0, SendRequested: sure, Asks: mail.Asks(r.line, r.Result)}
	if err := s.Conversation.PromptPinned(r.line, pin); err != nil {
		return failure(err)
	}
	intro := "Your human typed: /talk " + r.line
	if len(r.to) == 0 {
		return Result{Text: "That names no agent, so it goes to the model as an ordinary prompt.", Prompt: intro + "\n\n" + ordinaryPrompt}
	}
	agents := Describe(s.Caller.Hub(), r.to)
	whom := strings.Join(agents, ", ")
	task, wait, text := writeMessage, mayWait, "The model writes this for "+whom
	switch {
	case !sure:
		task, wait, text = decideFirst, mayNotWait, "Nothing was sent as typed. The model takes it up, and can write only to "+whom
	case r.Handover:
		task, text = writeHandover, "Writing a handover for "+whom
	}
	closing := waitForIt + wait + "\n\n" + sendOnlyTo
	if r.Draft {
		closing, text = showDraft, "Drafting for "+whom+"; nothing is sent until you say so."
	}
	for i, address := range r.to {
		closing += fmt.Sprintf("\n- %s: %s", address, agents[i])
	}
	parts := slices.Concat([]string{intro, task, howToWrite, closing}, r.chosen)
	if r.priority != "" {
		parts = append(parts, "Use the priority "+r.priority+".")
	}
	return Result{Text: text, Prompt: strings.Join(parts, "\n\n")}
}

// Describe formats addresses so that a person can see whom the resolver has picked.
func Describe(h *hub.Hub, addresses []string) []string {
	words := slices.Clone(addresses)
	agents, _ := h.Roster(true)
	for _, agent := range agents {
		if i := slices.Index(addresses, agent.Address); i >= 0 {
			words[i] = render.Candidate(agent)
		}
	}
	return words
}

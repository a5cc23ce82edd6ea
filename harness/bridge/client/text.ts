// Plain-text formatting of what plugins show.

import { BridgeError } from "./bridge.ts";
import type { Mail, Outcome, Receipt } from "./protocol.ts";

/** How much of a message body is shown in a preview. */
const previewLines = 12;
const previewCharacters = 1500;

export const talkDescription = "Message another agent in plain words; or roster, inbox, trace, allow …";

/** The prompt that wakes the model for unread mail that is already in its conversation. */
export const unreadWakePrompt =
  "[panetalk · notice]\nThis conversation stopped before you had read the latest panetalk mail above. " +
  "Read it now. This notice is not from your human.";
export const unreadLabel = "panetalk: resuming with unread mail";

/** Shown to the model instead of the harness's own message for a cancelled tool. */
export const cancelReason = "an urgent panetalk message follows. This is not a failure; read the message before you go on.";

/** Replaces control characters, which disables escape sequences. The hub already does this for mail, but not for the model's output. */
export function sanitize(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]/gu, "\u{FFFD}");
}

export function preview(body: string): string {
  return body.slice(0, previewCharacters).split("\n", previewLines).join("\n");
}

/** The body of a message, from the text that the model gets. */
export function bodyOf(text: string): string {
  return text.split("\n").flatMap((line) => (line.startsWith("> ") ? [line.slice(2)] : [])).join("\n");
}

export function formatMail({ id, from, place, priority, text }: Mail): string {
  return [joinFields(`← ${from}`, place, priority, id), ...quoted(bodyOf(text), id)].join("\n");
}

export function formatCommand(line: string, { text, failed, sent, body }: Outcome): string {
  if (failed || !sent?.[0] || body === undefined) return `${line}\n${text.trimEnd()}`;
  return [
    ...sent.map((one) => joinFields(`→ ${one.name}`, one.outcome, one.priority, one.id)),
    ...quoted(body, sent[0].id),
    ...sent.map((one) => one.note).filter(Boolean),
  ].join("\n");
}

/** Formats what the model sent with a tool. The outcome of a question holds only the answer, and does not list the question. */
export function formatToolCall(tool: string, text: string, outcome: Outcome): string {
  if (outcome.sent?.[0]) return formatCommand(tool, { ...outcome, body: text });
  return [`→ ${tool}`, ...text.split("\n").map((line) => `│ ${line}`)].join("\n");
}

export function formatReceipt({ id, to, state, detail, problem }: Receipt): string {
  return joinFields(`${problem ? "✗" : "✓"} ${state}`, to, id, detail);
}

/** The outcome of a tool or of /talk that the bridge did not answer. */
export function failedOutcome(error: unknown): Outcome {
  const text =
    error instanceof BridgeError && error.code === "gone"
      ? `unknown: ${error.message}. A message may have been sent, so do not send it again: panetalk log tells.`
      : `Nothing was done: ${error instanceof Error ? error.message : String(error)}`;
  return { failed: true, text, mail: [] };
}

/** Numbers a dialog's options if two are identical, for a harness that returns the chosen option's text. */
export function numberIfDuplicated(options: string[]): string[] {
  return new Set(options).size < options.length ? options.map((option, i) => `${i + 1}. ${option}`) : options;
}

function joinFields(...all: string[]): string {
  return all.filter(Boolean).join(" · ");
}

/** A body's lines, prefixed so that none can be mistaken for a heading. */
function quoted(body: string, id: string): string[] {
  const shown = preview(body);
  const lines = shown.split("\n").map((line) => `│ ${line}`);
  return shown.length < body.trimEnd().length ? [...lines, `… panetalk show ${id} has the rest`] : lines;
}

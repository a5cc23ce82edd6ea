// The words that plugins show, as plain text.

import { Trouble } from "./bridge.ts";
import type { Mail, Outcome, Receipt } from "./protocol.ts";

/** How much of a body shows where it is folded. */
const foldLines = 12;
const foldCharacters = 1500;

export const talkSummary = "Message another agent in plain words; or roster, inbox, trace, allow …";

/** For the model, when it is woken for mail that it has already. */
export const unreadNotice =
  "[panetalk · notice]\nThis conversation stopped before you had read the latest panetalk mail above. " +
  "Read it now. This notice is not from your human.";
export const unreadLabel = "panetalk: resuming with unread mail";

/** For the model, in the place of a harness's own words for a tool that was stopped. */
export const whyCancelled = "an urgent panetalk message follows. This is not a failure; read the message before you go on.";

/** Replaces control characters, and so escape sequences. The hub has done so in mail already, but not in a model's own words. */
export function sanitize(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]/gu, "\u{FFFD}");
}

export function fold(body: string): string {
  return body.slice(0, foldCharacters).split("\n", foldLines).join("\n");
}

/** The body of a message, from the text that the model gets. */
export function bodyOf(text: string): string {
  return text.split("\n").flatMap((line) => (line.startsWith("> ") ? [line.slice(2)] : [])).join("\n");
}

export function mailCard({ id, from, place, priority, text }: Mail): string {
  return [facts(`← ${from}`, place, priority, id), ...quoted(bodyOf(text), id)].join("\n");
}

export function commandCard(line: string, { text, failed, sent, body }: Outcome): string {
  if (failed || !sent?.[0] || body === undefined) return `${line}\n${text.trimEnd()}`;
  return [
    ...sent.map((one) => facts(`→ ${one.name}`, one.outcome, one.priority, one.id)),
    ...quoted(body, sent[0].id),
    ...sent.map((one) => one.note).filter(Boolean),
  ].join("\n");
}

/** What the model has sent by a tool. A question's outcome is its answer, and does not list the question. */
export function toolCard(tool: string, text: string, outcome: Outcome): string {
  if (outcome.sent?.[0]) return commandCard(tool, { ...outcome, body: text });
  return [`→ ${tool}`, ...text.split("\n").map((line) => `│ ${line}`)].join("\n");
}

export function receiptLine({ id, to, state, detail, problem }: Receipt): string {
  return facts(`${problem ? "✗" : "✓"} ${state}`, to, id, detail);
}

/** The outcome of a tool or of /talk that the bridge did not answer. */
export function failure(error: unknown): Outcome {
  const text =
    error instanceof Trouble && error.code === "gone"
      ? `unknown: ${error.message}. A message may have been sent, so do not send it again: panetalk log tells.`
      : `Nothing was done: ${error instanceof Error ? error.message : String(error)}`;
  return { failed: true, text, mail: [] };
}

/** Numbers a dialog's options if two are alike, for a harness that answers with the option's words. */
export function distinct(options: string[]): string[] {
  return new Set(options).size < options.length ? options.map((option, i) => `${i + 1}. ${option}`) : options;
}

function facts(...all: string[]): string {
  return all.filter(Boolean).join(" · ");
}

/** A body's lines, set off so that none passes for a heading. */
function quoted(body: string, id: string): string[] {
  const shown = fold(body);
  const lines = shown.split("\n").map((line) => `│ ${line}`);
  return shown.length < body.trimEnd().length ? [...lines, `… panetalk show ${id} has the rest`] : lines;
}

// How mail is stored in a conversation, and how it is found there again.

import { existsSync } from "node:fs";
import type { ContextEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Mail } from "../../bridge/client/protocol.ts";

export type Message = ContextEvent["messages"][number];
type Sessions = ExtensionContext["sessionManager"];

export const mailType = "panetalk";
export const instructionType = "panetalk-cue";

/** An entry that the model is given, and that is not the person's. */
export interface Entry {
  customType: string;
  content: string;
  display: boolean;
  details: object;
}

export type Envelope = Omit<Mail, "text">;

export function mailEntry({ text, ...envelope }: Mail): Entry {
  return { customType: mailType, content: text, display: true, details: envelope };
}

/** An instruction from panetalk to the model. The person sees only the label, if there is one. */
export function instructionEntry(content: string, label = ""): Entry {
  return { customType: instructionType, content, display: label !== "", details: { label } };
}

/** The ids of the mail in a message: an entry of its own, or the result of talk_inbox or talk_ask. */
export function mailIn(message: Message): string[] {
  if (message.role === "custom" && message.customType === mailType) return idsAt(message.details, "id");
  return message.role === "toolResult" ? idsAt(message.details, "panetalkMail") : [];
}

function idsAt(details: unknown, key: string): string[] {
  const value: unknown = typeof details === "object" && details !== null ? Reflect.get(details, key) : [];
  return [value].flat().filter((id) => typeof id === "string");
}

/** Whether a message is a finished answer from the model, which shows that the model has read its input. */
export function isCompleteAnswer(message: Message): boolean {
  if (message.role !== "assistant") return false;
  const wasCalled = message.content.length > 0 || message.usage.totalTokens > 0;
  return wasCalled && ["stop", "toolUse", "length"].includes(message.stopReason);
}

/** The text of a message, without its images, thinking and tool calls. */
export function textOf({ content }: Extract<Message, { role: "user" | "assistant" }>): string {
  return typeof content === "string" ? content : content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** All mail in the conversation, on any branch, and whether a model call has completed since. */
export function storedMail(sessions: Sessions): Map<string, { read: boolean }> {
  const found = new Map<string, { read: boolean }>();
  let since = { read: false };
  for (const entry of sessions.getEntries()) {
    if (entry.type === "custom_message" && entry.customType === mailType) {
      for (const id of idsAt(entry.details, "id")) found.set(id, since);
    } else if (entry.type === "compaction") {
      since = { read: false }; // a later answer may have had only the summary
    } else if (entry.type === "message") {
      for (const id of mailIn(entry.message)) found.set(id, since);
      if (isCompleteAnswer(entry.message)) [since.read, since] = [true, { read: false }];
    }
  }
  return found;
}

/** A new conversation has no file until its first prompt or answer, and until then a crash loses it. */
export function isStored(sessions: Sessions): boolean {
  const file = sessions.getSessionFile();
  return file === undefined || existsSync(file);
}

// One of OpenCode's stored sessions: adds mail to it, and looks up the status of that mail.

import type { Mail, Status } from "../../bridge/client/protocol.ts";
import { sanitize, formatMail } from "../../bridge/client/text.ts";
import type { Client, Message, MessageInfo, Mode, Part, SessionInfo } from "./api.ts";

/** Unread mail is nearly always among this many of the last messages. */
const recentLimit = 20;

/** A part that only the model sees. The metadata distinguishes it from a prompt. */
export function modelPart(text: string, mail: string[] = []): Part {
  return { type: "text", text, synthetic: true, metadata: { panetalk: mail } };
}

export function userPart(text: string): Part {
  return { type: "text", text: sanitize(text), ignored: true, metadata: { panetalk: [] } };
}

export function mailParts(mail: Mail): Part[] {
  return [modelPart(mail.text, [mail.id]), userPart(formatMail(mail))];
}

export function isOurs(parts: Part[]): boolean {
  return parts.every((part) => part.metadata?.panetalk);
}

/** The ids of the mail in a message: parts of its own, or the result of talk_inbox or talk_ask. */
export function mailIn({ parts }: Message): string[] {
  return parts.flatMap((part) => (part.state ?? part).metadata?.panetalk ?? []);
}

/** Whether a message is a finished answer from the model, and not a compaction's summary. */
export function isCompleteAnswer({ role, summary, finish, error }: MessageInfo): boolean {
  return role === "assistant" && !summary && !error && ["stop", "tool-calls", "length"].includes(finish ?? "");
}

export function modeOf({ agent, model, system, format }: Mode): Mode {
  return { agent, model, system, format };
}

export class Session {
  info: SessionInfo;
  private readonly client: Client;

  constructor(client: Client, info: SessionInfo) {
    this.client = client;
    this.info = info;
  }

  /** The title, unless it is still the default. */
  title(): string | undefined {
    return /^New session - \d{4}-/.test(this.info.title) ? undefined : this.info.title;
  }

  async setTitle(title: string): Promise<void> {
    await this.client.session.update({ ...this.requestOptions(), body: { title } });
  }

  /** Stores a message. With reply, it starts a turn and resolves when that ends. */
  async add(parts: Part[], mode: Mode, reply = false): Promise<void> {
    await this.client.session.prompt({ ...this.requestOptions(), body: { ...mode, variant: mode.model?.variant, parts, noReply: !reply } });
  }

  async abort(): Promise<void> {
    await this.client.session.abort(this.requestOptions());
  }

  async agents(): Promise<string[]> {
    return (await this.client.app.agents(this.requestOptions())).data.map((agent) => agent.name);
  }

  /** The mode of the last turn, if there was one. */
  async lastMode(): Promise<Mode | undefined> {
    const last = async (limit?: number) => (await this.messages(limit)).findLast(({ info }) => info.role === "user")?.info;
    const found = (await last(recentLimit)) ?? (await last());
    return found && modeOf(found);
  }

  /** Returns the status of each message in the stored session. */
  async find(ids: string[]): Promise<Record<string, Status>> {
    let found = statuses(await this.messages(recentLimit));
    if (ids.some((id) => !found.has(id))) found = statuses(await this.messages());
    return Object.fromEntries(ids.map((id) => [id, found.get(id) ?? "absent"]));
  }

  private async messages(limit?: number): Promise<Message[]> {
    return (await this.client.session.messages(this.requestOptions(limit))).data;
  }

  private requestOptions(limit?: number) {
    return { path: { id: this.info.id }, query: { directory: this.info.directory, limit }, throwOnError: true as const };
  }
}

/** An answer shows that the model read earlier tool results, and user messages up to its parent, but none from before a summary. */
function statuses(messages: Message[]): Map<string, Status> {
  const found = new Map<string, Status>();
  let since: Message[] = [];
  for (const message of messages) {
    const { info } = message;
    if (info.role === "assistant" && info.summary) since = [];
    if (isCompleteAnswer(info)) {
      const parent = since.findIndex((earlier) => earlier.info.id === info.parentID);
      const held = since.filter((earlier, i) => earlier.info.role === "assistant" || i <= parent);
      for (const id of held.flatMap(mailIn)) found.set(id, "read");
      since = since.filter((earlier) => !held.includes(earlier));
    }
    for (const id of mailIn(message)) found.set(id, found.get(id) ?? "stored");
    since.push(message);
  }
  return found;
}

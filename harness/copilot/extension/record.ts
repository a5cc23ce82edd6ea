// Finds mail in the session's stored events, which is the evidence that receipts rest on.

import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { SessionEvent } from "@github/copilot-sdk/extension";
import type { Status } from "../../bridge/client/protocol.ts";

/** Marks our messages. Copilot does not draw one with such a source as a prompt, and Esc does not take it into the editor. */
export const source = "agent-panetalk";

/** The ids of the mail in an event: a message of ours, or the result of talk_inbox or talk_ask. */
export function mailIn({ type, data, agentId }: SessionEvent): string[] {
  let text = "";
  if (type === "user.message" && data.source === source) text = data.transformedContent ?? data.content;
  if (type === "tool.execution_complete") text = data.result?.content ?? "";
  return agentId ? [] : [...text.matchAll(/^\[panetalk.* · id (m_\w+)/gm)].flatMap((found) => found[1] ?? []);
}

const endLength = 256;

export class Events {
  private readonly file: string;
  private offset = 0;
  /** The last bytes that were read, which hold an event's id. */
  private end: Buffer = Buffer.alloc(0);
  private readonly statuses = new Map<string, Status>();
  private readonly unread = new Set<string>();
  /** The unread mail that the compaction under way is summing up. */
  private compacting: string[] = [];
  private reading: Promise<unknown> = Promise.resolve();

  constructor(file: string) {
    this.file = file;
  }

  /** Reads what is new, and returns the status of all mail that is stored. */
  async read(): Promise<ReadonlyMap<string, Status>> {
    this.reading = this.reading.then(() => this.readOn()).catch(() => {}); // there is no file before the first message
    await this.reading;
    return this.statuses;
  }

  private async readOn(): Promise<void> {
    let bytes = await buffer(createReadStream(this.file, { start: this.offset - this.end.length }));
    if (this.end.equals(bytes.subarray(0, this.end.length))) {
      bytes = bytes.subarray(this.end.length);
    } else {
      // A rewind has cut the file back. Unread mail that went with it is to be given again, as after a summary.
      this.set([...this.unread], "summarized");
      [bytes, this.offset, this.end] = [await readFile(this.file), 0, Buffer.alloc(0)];
    }
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    this.offset += whole.length;
    if (whole.length > 0) this.end = Buffer.from(whole.subarray(-endLength));
    for (const line of whole.toString().split("\n")) {
      try {
        this.note(JSON.parse(line));
      } catch {
        // a line torn by a kill
      }
    }
  }

  private note(event: SessionEvent): void {
    if (event.agentId) return;
    for (const id of mailIn(event)) if (this.statuses.get(id) !== "read") this.set([id], "stored");
    if (event.type === "assistant.message") this.set([...this.unread], "read");
    if (event.type === "session.compaction_start") this.compacting = [...this.unread];
    if (event.type === "session.compaction_complete" && event.data.success) {
      this.set(this.compacting.filter((id) => this.unread.has(id)), "summarized");
    }
  }

  private set(ids: string[], status: Status): void {
    for (const id of ids) {
      this.statuses.set(id, status);
      if (status === "stored") this.unread.add(id);
      else this.unread.delete(id);
    }
  }
}

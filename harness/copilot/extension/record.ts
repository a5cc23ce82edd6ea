// Finds mail in the session's stored events, which receipts are based on.

import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { SessionEvent } from "@github/copilot-sdk/extension";
import type { Status } from "../../bridge/client/protocol.ts";

/** Identifies our messages. Copilot does not show a message with this source as a prompt, and Esc does not move it to the editor. */
export const source = "agent-panetalk";

/** The ids of the mail in an event: a message of ours, or the result of talk_inbox or talk_ask. */
export function mailIn({ type, data, agentId }: SessionEvent): string[] {
  let text = "";
  if (type === "user.message" && data.source === source) text = data.transformedContent ?? data.content;
  if (type === "tool.execution_complete") text = data.result?.content ?? "";
  return agentId ? [] : [...text.matchAll(/^\[panetalk.* · id (m_\w+)/gm)].flatMap((found) => found[1] ?? []);
}

const tailLength = 256;

export class EventLog {
  private readonly file: string;
  private offset = 0;
  /** The last bytes that were read, which hold an event's id. */
  private tail: Buffer = Buffer.alloc(0);
  private readonly statuses = new Map<string, Status>();
  private readonly unread = new Set<string>();
  /** The unread mail that the running compaction is summarizing. */
  private compacting: string[] = [];
  private reading: Promise<unknown> = Promise.resolve();

  constructor(file: string) {
    this.file = file;
  }

  /** Reads what is new, and returns the status of all mail that is stored. */
  async read(): Promise<ReadonlyMap<string, Status>> {
    this.reading = this.reading.then(() => this.readNew()).catch(() => {}); // there is no file before the first message
    await this.reading;
    return this.statuses;
  }

  private async readNew(): Promise<void> {
    let bytes = await buffer(createReadStream(this.file, { start: this.offset - this.tail.length }));
    if (this.tail.equals(bytes.subarray(0, this.tail.length))) {
      bytes = bytes.subarray(this.tail.length);
    } else {
      // A rewind has truncated the file. Unread mail that was removed must be delivered again, as after a compaction.
      this.set([...this.unread], "summarized");
      [bytes, this.offset, this.tail] = [await readFile(this.file), 0, Buffer.alloc(0)];
    }
    const completeLines = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    this.offset += completeLines.length;
    if (completeLines.length > 0) this.tail = Buffer.from(completeLines.subarray(-tailLength));
    for (const line of completeLines.toString().split("\n")) {
      try {
        this.recordEvent(JSON.parse(line));
      } catch {
        // a line partly written before a kill
      }
    }
  }

  private recordEvent(event: SessionEvent): void {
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

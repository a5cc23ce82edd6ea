// Verifies that a text came from the keyboard. Another extension's prompt or command looks like the person's in every
// event. But only what is entered at the prompt goes into Copilot's history.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { normalizeWhitespace } from "../../bridge/client/drafts.ts";
import { home } from "./guards.ts";

const file = join(home, "command-history-state.json");
/** All of a person's Copilot processes share the file. A change older than this was made by another one. */
const maxAge = 30_000;
/** Copilot does not wait for its write, so an entry can come this long after the first event that it caused. */
const writeTimeout = 2500;
const maxEntries = 16;

export interface Entry {
  text: string;
  /** True unless the hub has a record that a program sent these keystrokes. */
  typed: Promise<boolean>;
}

export class History {
  private readonly check: (text: string) => Promise<boolean>;
  private changedAt = 0;
  private newest: string | undefined;
  private entered: Entry[] = [];

  constructor(check: (text: string) => Promise<boolean>) {
    this.check = check;
    this.read();
  }

  /** Records what is being entered, for a prompt or a command that Copilot queues until its turn. */
  expect(): void {
    void this.watch(() => undefined);
  }

  /** Removes and returns the history entry for a prompt or a command. Each entry verifies only one. */
  take(text: string): Promise<Entry | undefined> {
    return this.watch(() => this.remove(text));
  }

  /** Records each new entry, until find returns one or the timeout passes. */
  private async watch(find: () => Entry | undefined): Promise<Entry | undefined> {
    for (const until = performance.now() + writeTimeout; ; await sleep(20, undefined, { ref: false })) {
      this.entered = [...this.entered, ...this.read().map((text) => ({ text, typed: this.check(text) }))].slice(-maxEntries);
      const found = find();
      if (found || performance.now() > until) return found;
    }
  }

  /** Also matches a slash command's arguments, since a skill's or a mode's command turns them into a prompt. */
  private remove(text: string): Entry | undefined {
    const normalized = normalizeWhitespace(text);
    const found =
      this.entered.findLast((entry) => normalizeWhitespace(entry.text) === normalized) ??
      this.entered.findLast((entry) => /^\/(?!talk\b)\S+ (.+)$/.exec(normalizeWhitespace(entry.text))?.[1] === normalized);
    this.entered = this.entered.filter((entry) => entry !== found);
    return found;
  }

  /** Returns the new lines. A line that is entered again moves to the top, and the file is written even if it was already there. */
  private read(): string[] {
    try {
      const { mtimeMs } = statSync(file);
      if (mtimeMs === this.changedAt) return [];
      const lines: string[] = JSON.parse(readFileSync(file, "utf8")).commandHistory;
      const count = Math.max(1, lines.slice(0, maxEntries).indexOf(this.newest ?? ""));
      [this.changedAt, this.newest] = [mtimeMs, lines[0]];
      return Date.now() - mtimeMs < maxAge ? lines.slice(0, count).toReversed() : [];
    } catch {
      return []; // nothing has been entered yet
    }
  }
}

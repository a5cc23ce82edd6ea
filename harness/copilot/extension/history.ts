// Proves that a text came from the keyboard. Another extension's prompt or command looks like the person's in every
// event. But only what is entered at the prompt goes into Copilot's history.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { squeeze } from "../../bridge/client/drafts.ts";
import { home } from "./guards.ts";

const file = join(home, "command-history-state.json");
/** All of a person's Copilots share the file. An older change than this is another's. */
const freshFor = 30_000;
/** Copilot does not wait for its write, so an entry can come this long after the first event that it caused. */
const writtenWithin = 2500;
const remembered = 16;

export interface Entry {
  text: string;
  /** Whether the hub has no record of a program's keys that made it. */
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

  /** Notes what is being entered, for a prompt or a command that Copilot keeps until its turn. */
  expect(): void {
    void this.watch(() => undefined);
  }

  /** The entry that made a prompt or a command. Each proves one. */
  take(text: string): Promise<Entry | undefined> {
    return this.watch(() => this.remove(text));
  }

  /** Notes each new entry, until one is found or it is too late for one. */
  private async watch(find: () => Entry | undefined): Promise<Entry | undefined> {
    for (const until = performance.now() + writtenWithin; ; await sleep(20, undefined, { ref: false })) {
      this.entered = [...this.entered, ...this.read().map((text) => ({ text, typed: this.check(text) }))].slice(-remembered);
      const found = find();
      if (found || performance.now() > until) return found;
    }
  }

  /** A skill's or a mode's command makes a prompt of its arguments. */
  private remove(text: string): Entry | undefined {
    const words = squeeze(text);
    const found =
      this.entered.findLast((entry) => squeeze(entry.text) === words) ??
      this.entered.findLast((entry) => /^\/(?!talk\b)\S+ (.+)$/.exec(squeeze(entry.text))?.[1] === words);
    this.entered = this.entered.filter((entry) => entry !== found);
    return found;
  }

  /** A line that is entered again moves to the top, and the file is written even if it was there. */
  private read(): string[] {
    try {
      const { mtimeMs } = statSync(file);
      if (mtimeMs === this.changedAt) return [];
      const lines: string[] = JSON.parse(readFileSync(file, "utf8")).commandHistory;
      const count = Math.max(1, lines.slice(0, remembered).indexOf(this.newest ?? ""));
      [this.changedAt, this.newest] = [mtimeMs, lines[0]];
      return Date.now() - mtimeMs < freshFor ? lines.slice(0, count).toReversed() : [];
    } catch {
      return []; // nothing has been entered yet
    }
  }
}

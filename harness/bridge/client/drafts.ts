// Verifies that a text came from the keyboard, by comparing the prompt editor's content before and after each key.

import { setTimeout as sleep } from "node:timers/promises";

/** For this long after it was submitted, a draft still matches a text that completion or another plugin has changed. */
const recentWindow = 1000;
const maxDrafts = 16;
const typingPause = 1500;

interface Draft {
  text: string;
  at: number;
}

export class Drafts {
  private readonly editorText: () => string;
  /** What the editor held when the last key came. */
  private last: Draft | undefined;
  /** Drafts that a key press removed from the editor. A harness may delay a prompt, for example while it compacts. */
  private submitted: Draft[] = [];
  private lastKeyAt = -Infinity;

  constructor(editorText: () => string) {
    this.editorText = editorText;
  }

  /** Call this for each key, before the editor gets it. */
  onKey(): void {
    this.recordSubmitted();
    this.lastKeyAt = performance.now();
    this.last = { text: this.editorText().trim(), at: this.lastKeyAt };
  }

  /** Waits until typing pauses and isBusy is false. A dialog takes the keyboard focus, so one that the model causes waits for this. */
  async awaitPause(signal: AbortSignal, isBusy = () => false): Promise<void> {
    while (isBusy() || performance.now() - this.lastKeyAt < typingPause) await sleep(typingPause / 10, undefined, { signal });
  }

  wasCommandTyped(line: string): boolean {
    return this.wasTyped(line, (draft) => line.startsWith(draft));
  }

  /** Whether a text was typed exactly, or was just typed as a draft that could become it. Each draft verifies only one text. */
  wasTyped(text: string, couldBecome: (draft: string) => boolean = () => false): boolean {
    this.recordSubmitted();
    const normalized = normalizeWhitespace(text);
    const found =
      this.submitted.find((draft) => normalizeWhitespace(draft.text) === normalized) ??
      this.submitted.findLast((draft) => performance.now() - draft.at < recentWindow && couldBecome(draft.text));
    this.submitted = this.submitted.filter((draft) => draft !== found);
    return found !== undefined;
  }

  private recordSubmitted(): void {
    if (this.last?.text && this.editorText() === "") this.submitted = [...this.submitted, this.last].slice(-maxDrafts);
    this.last = undefined;
  }
}

export function normalizeWhitespace(text: string): string {
  return text.replaceAll(/\s+/g, " ").trim();
}

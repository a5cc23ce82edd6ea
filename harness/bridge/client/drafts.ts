// Proves that a text came from the keyboard, by what the prompt's editor held before and after a key.

import { setTimeout as sleep } from "node:timers/promises";

/** For this long after its key, a text counts though completion or another plugin has changed it. */
const freshFor = 1000;
const remembered = 16;
const typingPause = 1500;

interface Draft {
  text: string;
  at: number;
}

export class Drafts {
  private readonly editorText: () => string;
  /** What the editor held when the last key came. */
  private last: Draft | undefined;
  /** Drafts that a key took out of the editor. A harness may hold a prompt back, as while it compacts. */
  private submitted: Draft[] = [];
  private lastKeyAt = -Infinity;

  constructor(editorText: () => string) {
    this.editorText = editorText;
  }

  /** Call this for each key, before the editor gets it. */
  key(): void {
    this.noteSubmitted();
    this.lastKeyAt = performance.now();
    this.last = { text: this.editorText().trim(), at: this.lastKeyAt };
  }

  /** A dialog takes the keyboard, so one that the model causes waits for a pause in the person's typing, and while they are busy. */
  async awaitPause(signal: AbortSignal, isBusy = () => false): Promise<void> {
    while (isBusy() || performance.now() - this.lastKeyAt < typingPause) await sleep(typingPause / 10, undefined, { signal });
  }

  typedCommand(line: string): boolean {
    return this.typed(line, (draft) => line.startsWith(draft));
  }

  /** Whether a text was typed as it is, or just now as a draft that could become it. Each typing proves one text. */
  typed(text: string, couldBecome: (draft: string) => boolean = () => false): boolean {
    this.noteSubmitted();
    const words = squeeze(text);
    const found =
      this.submitted.find((draft) => squeeze(draft.text) === words) ??
      this.submitted.findLast((draft) => performance.now() - draft.at < freshFor && couldBecome(draft.text));
    this.submitted = this.submitted.filter((draft) => draft !== found);
    return found !== undefined;
  }

  private noteSubmitted(): void {
    if (this.last?.text && this.editorText() === "") this.submitted = [...this.submitted, this.last].slice(-remembered);
    this.last = undefined;
  }
}

export function squeeze(text: string): string {
  return text.replaceAll(/\s+/g, " ").trim();
}

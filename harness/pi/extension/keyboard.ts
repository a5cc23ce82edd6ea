// Proves that a text came from the keyboard. Pi's own word "interactive" also covers `pi "text"`,
// and a command is not told its source at all.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** For this long after its key, a text counts though completion or another extension has changed it. */
const freshFor = 1000;
const remembered = 16;

interface Draft {
  text: string;
  at: number;
}

export class Keyboard {
  private readonly ui: ExtensionContext["ui"];
  /** What the editor held when the last key came. */
  private last: Draft | undefined;
  /** Drafts that a key took out of the editor. Pi holds a prompt back for as long as it compacts. */
  private submitted: Draft[] = [];
  private lastKeyAt = -Infinity;

  constructor(ctx: ExtensionContext) {
    this.ui = ctx.ui;
    if (ctx.mode !== "tui") return;
    ctx.ui.onTerminalInput(() => {
      this.noteSubmitted();
      this.lastKeyAt = performance.now();
      this.last = { text: this.ui.getEditorText().trim(), at: this.lastKeyAt };
      return undefined;
    });
  }

  /** Milliseconds since the last key. */
  quietFor(): number {
    return performance.now() - this.lastKeyAt;
  }

  /** Whether a prompt that Pi calls interactive was typed. Each typing proves one text. */
  typedPrompt(text: string): boolean {
    return this.claim(text, () => true);
  }

  typedCommand(line: string): boolean {
    return this.claim(line, (draft) => line.startsWith(draft));
  }

  private claim(text: string, couldBecome: (draft: string) => boolean): boolean {
    this.noteSubmitted();
    const words = squeeze(text);
    const found =
      this.submitted.find((draft) => squeeze(draft.text) === words) ??
      this.submitted.findLast((draft) => performance.now() - draft.at < freshFor && couldBecome(draft.text));
    this.submitted = this.submitted.filter((draft) => draft !== found);
    return found !== undefined;
  }

  private noteSubmitted(): void {
    if (this.last?.text && this.ui.getEditorText() === "") this.submitted = [...this.submitted, this.last].slice(-remembered);
    this.last = undefined;
  }
}

function squeeze(text: string): string {
  return text.replaceAll(/\s+/g, " ").trim();
}

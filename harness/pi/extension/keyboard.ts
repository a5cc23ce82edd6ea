// Proves that a text came from the keyboard. Pi's own word "interactive" also covers `pi "text"`,
// and a command is not told its source at all.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Drafts } from "../../bridge/client/drafts.ts";

export class Keyboard extends Drafts {
  constructor({ ui, mode }: ExtensionContext) {
    super(() => ui.getEditorText());
    if (mode !== "tui") return;
    ui.onTerminalInput(() => {
      this.key();
      return undefined;
    });
  }

  /** Whether a prompt that Pi calls interactive was typed. */
  typedPrompt(text: string): boolean {
    return this.typed(text, () => true);
  }
}

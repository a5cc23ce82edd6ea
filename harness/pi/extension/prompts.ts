// Reports prompts, and whether a person typed them. That is checked when a prompt is entered, but reported only once the
// model gets it: until then Esc can take a queued one back.

import type { ExtensionAPI, ExtensionContext, InputEvent } from "@earendil-works/pi-coding-agent";
import type { Connection } from "../../bridge/client/connection.ts";
import type { Drafts } from "../../bridge/client/drafts.ts";
import { textOf } from "./transcript.ts";

interface Prompt {
  text: string;
  queue: InputEvent["streamingBehavior"];
  /** Whether a person typed it, as opposed to a program that sent keystrokes. */
  typed: Promise<boolean>;
}

export class Prompts {
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly connection: Connection;
  private pending: Prompt[] = [];
  /** Queued prompts that an interrupt took out of Pi's queue, until they are back in it. */
  private displaced: Prompt[] = [];

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, connection: Connection, drafts: Drafts) {
    this.pi = pi;
    this.ctx = ctx;
    this.connection = connection;
    // Pi's source "interactive" also covers `pi "text"`.
    pi.on("input", (event) => this.recordInput(event, event.source === "interactive" && drafts.wasTyped(event.text, () => true)));
    pi.on("message_start", ({ message }) =>
      message.role === "user" ? connection.waitWithTimeout(this.reportPrompt(textOf(message))) : undefined,
    );
    pi.on("agent_start", () => this.requeue());
    pi.on("agent_settled", () => void (this.pending = []));
  }

  /** Ends the run. Pi moves queued prompts into the editor then, so they are kept for the next run. */
  abortRun(): void {
    const draft = this.ctx.ui.getEditorText();
    this.ctx.abort();
    const editorText = this.ctx.ui.getEditorText();
    if (editorText === draft) return;
    this.ctx.ui.setEditorText(draft);
    const queued = (draft.trim() ? editorText.slice(0, editorText.lastIndexOf(draft)) : editorText).trim();
    const known = [...this.queued("steer"), ...this.queued("followUp")];
    const same = known.map((prompt) => prompt.text).join("\n\n") === queued;
    this.displaced = same ? known : [{ text: queued, queue: "followUp", typed: allTyped(known) }];
  }

  private queued(queue: Prompt["queue"]): Prompt[] {
    return this.pending.filter((prompt) => prompt.queue === queue);
  }

  private requeue(): void {
    for (const prompt of this.displaced) {
      if (prompt.queue) this.pi.sendUserMessage(prompt.text, { deliverAs: prompt.queue });
      prompt.queue = undefined; // sent; kept only for its typed value
    }
  }

  private recordInput({ text, streamingBehavior: queue }: InputEvent, fromKeyboard: boolean): void {
    let typed = remove(this.displaced, text)?.typed ?? Promise.resolve(false);
    if (fromKeyboard) {
      void this.connection.connect(); // a person is present, so retry a failed connection
      typed = this.connection.call("typed", { text }).catch(() => false);
    }
    this.pending.push({ text, queue, typed });
  }

  private async reportPrompt(text: string): Promise<void> {
    // A template or a skill changes the text. Any pending prompt could be this one then, so all must be typed.
    const prompt = remove(this.pending, text);
    const typed = prompt?.typed ?? allTyped(this.pending);
    const asTyped = prompt ?? this.pending.shift();
    await this.connection.call("report", { event: { kind: "prompt", text: asTyped?.text ?? text, typed: await typed } });
  }
}

function remove(prompts: Prompt[], text: string): Prompt | undefined {
  const index = prompts.findLastIndex((prompt) => prompt.text === text);
  return index < 0 ? undefined : prompts.splice(index, 1)[0];
}

async function allTyped(prompts: Prompt[]): Promise<boolean> {
  return prompts.length > 0 && (await Promise.all(prompts.map((prompt) => prompt.typed))).every(Boolean);
}

// The screen (TUI) half of panetalk for OpenCode. Only it knows which session is shown, what was typed,
// and which agent and model the person has picked since their last prompt. It also draws the selection dialog.

import { Drafts } from "../../bridge/client/drafts.ts";
import type { Model, Renderable, ScreenAPI } from "./api.ts";
import { type Screen, serve, type View } from "./channel.ts";

/** With one of these flags, OpenCode shows its home screen before it opens a session, for startupTimeout at most. */
const sessionFlags = /^(-c|-s|--continue|--session|--prompt)(=|$)/;
const startupTimeout = 15_000;

export default {
  id: "panetalk",
  tui: async (api: ScreenAPI): Promise<void> => {
    const terminal = new Terminal(api);
    api.lifecycle.onDispose(api.keymap.intercept("key", () => terminal.onKey(), { priority: Number.MAX_SAFE_INTEGER }));
    api.lifecycle.onDispose(serve(terminal));
  },
};

class Terminal implements Screen {
  private readonly api: ScreenAPI;
  private readonly drafts = new Drafts(() => this.draft());
  private lastPrompt: Renderable | undefined;
  /** What the focused field held at the last key, if it was a dialog's. */
  private field: string | undefined;
  private footer: Omit<View, "session"> = { agent: undefined, model: undefined };
  private startingUntil = process.argv.some((arg) => sessionFlags.test(arg)) ? performance.now() + startupTimeout : 0;
  private close: (() => void) | undefined;

  constructor(api: ScreenAPI) {
    this.api = api;
  }

  onKey(): void {
    this.drafts.onKey();
    if (this.api.ui.dialog.open) this.field = this.api.renderer.currentFocusedRenderable?.plainText;
  }

  view(): View {
    const { name, params } = this.api.route.current;
    const prompt = this.prompt();
    const [agent, ...rest] = prompt?.parent?.getChildren().filter((child) => child !== prompt).flatMap(texts) ?? [];
    if (agent && agent !== "Shell") this.footer = { agent, model: this.model(rest) };
    if (name === "session") this.startingUntil = 0;
    const home = name === "home" && prompt && this.api.state.ready && performance.now() > this.startingUntil;
    return { ...this.footer, session: name === "session" ? params?.sessionID : home ? "" : undefined };
  }

  open(sessionID: string): void {
    this.api.route.navigate("session", { sessionID });
  }

  typed(text: string, as: "prompt" | "command" | "title"): boolean {
    if (as === "title") return this.field?.trim() === text.trim();
    return as === "command" ? this.drafts.wasCommandTyped(text) : this.drafts.wasTyped(text);
  }

  toast(message: string): void {
    this.api.ui.toast({ title: "panetalk", message });
  }

  async select(title: string, options: string[], expected: boolean): Promise<number> {
    const { ui } = this.api;
    const wanted = new AbortController();
    this.close = () => wanted.abort();
    if (!expected) await this.drafts.awaitPause(wanted.signal, () => ui.dialog.open);
    return await new Promise<number>((resolve) => {
      const onSelect = ({ value }: { value: number }) => {
        resolve(value);
        ui.dialog.clear();
      };
      const lines = options.map((option, value) => ({ title: option, value }));
      ui.dialog.replace(() => ui.DialogSelect({ title, options: lines, onSelect }), () => resolve(-1));
      ui.dialog.setSize("xlarge");
      this.close = () => ui.dialog.clear();
    }).finally(() => (this.close = undefined));
  }

  dismiss(): void {
    this.close?.();
  }

  /** The prompt's editor has the focus, or had it before a dialog opened. */
  private prompt(): Renderable | undefined {
    const focused = this.api.renderer.currentFocusedRenderable;
    if (focused?.traits?.role === "prompt") this.lastPrompt = focused;
    return this.lastPrompt?.isDestroyed ? undefined : this.lastPrompt;
  }

  private draft(): string {
    const prompt = this.prompt();
    const text = prompt?.plainText ?? "";
    return prompt?.getClipboardText?.(text) ?? text;
  }

  /** The footer reads "· MODEL PROVIDER", and then "· VARIANT" if one is picked. */
  private model(footer: string[]): Model | undefined {
    const [name, providerName, , variant] = footer.slice(footer.indexOf("·") + 1);
    const [found, ...others] = this.api.state.provider
      .filter((provider) => provider.name === providerName)
      .flatMap(({ id: providerID, models }) =>
        Object.entries(models).flatMap(([modelID, model]) => (model.name === name ? [{ providerID, modelID }] : [])),
      );
    return found && others.length === 0 ? { ...found, variant } : undefined;
  }
}

function texts(node: Renderable): string[] {
  return node.plainText === undefined ? node.getChildren().flatMap(texts) : [node.plainText];
}

// Tells the engine whether Pi is busy, idle or waiting at a dialog. Idle is also what ends a human turn.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Connection } from "../../bridge/client/connection.ts";
import type { Event } from "../../bridge/client/protocol.ts";
import { completes, type Entry, textOf } from "./transcript.ts";
import { showNote } from "./view.ts";

type State = "rest" | "working" | "dialog";

/** A run that starts between a prompt's Enter and that prompt's own run would make Pi drop the prompt. */
const promptStartsWithin = 2000;

export class Activity {
  /** What the person's /talk has set the model to do. Their turn must last until it is done. */
  readonly talkPrompts: Entry[] = [];
  running = false;
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly connection: Connection;
  private dialogs = 0;
  private promptAt = -Infinity;
  private told: State | undefined;
  /** How Pi has come to rest, until the engine has heard of it. */
  private rested: Event | undefined = { kind: "rest" };
  private answer = "";

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, connection: Connection) {
    this.pi = pi;
    this.ctx = ctx;
    this.connection = connection;
    pi.on("input", () => void (this.promptAt = performance.now()));
    pi.on("ui_prompt_start", () => this.after(() => this.dialogs++));
    pi.on("ui_prompt_end", () => this.after(() => this.dialogs--));
    pi.on("session_before_compact", () => void this.report());
    pi.on("agent_start", () => this.after(() => (this.running = true)));
    pi.on("message_end", ({ message }) => {
      if (message.role === "assistant") this.answer = completes(message) ? textOf(message) : "";
    });
    pi.on("agent_settled", (event) => {
      if (event.aborted) this.talkPrompts.length = 0;
      [this.running, this.promptAt] = [false, -Infinity];
      if (this.talkPrompts.length === 0) this.rested = { kind: "rest", text: this.answer, stopped: event.aborted };
      this.answer = "";
      return connection.briefly(this.report());
    });
  }

  /** Whether a run may be started. Pi is not idle while it compacts, though no run is under way. */
  atRest(): boolean {
    return !this.running && this.ctx.isIdle() && performance.now() - this.promptAt > promptStartsWithin;
  }

  /** Has the next report tell the state anew: a bridge may have died half-way through changing it. */
  retell(): void {
    this.told = undefined;
  }

  /** Tells the engine of any change. What it misses is told at the next report. */
  async report(): Promise<void> {
    const state = this.state();
    const { rested } = this;
    if (state === this.told && !rested) return;
    [this.told, this.rested] = [state, undefined];
    const events: Event[] = state === "rest" ? [rested ?? { kind: state }] : [...(rested ? [rested] : []), { kind: state }];
    try {
      const actions = await Promise.all(events.map((event) => this.connection.call("report", { event })));
      for (const { sent } of actions) if (sent) showNote(this.pi, sent);
      if (actions.some((action) => action.problem)) throw new Error("the hub could not record it");
    } catch {
      this.told = undefined;
      this.rested ??= rested;
    }
  }

  private state(): State {
    if (this.dialogs > 0) return "dialog";
    return this.running || this.talkPrompts.length > 0 || !this.ctx.isIdle() ? "working" : "rest";
  }

  private after(change: () => unknown): void {
    change();
    void this.report();
  }
}

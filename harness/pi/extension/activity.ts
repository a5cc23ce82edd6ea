// Tells the hub whether Pi is busy, idle or waiting at a dialog. Idle is also what ends a human turn.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Link } from "./link.ts";
import type { State } from "./protocol.ts";
import type { Entry } from "./transcript.ts";

/** A run that starts between a prompt's Enter and that prompt's own run would make Pi drop the prompt. */
const promptStartsWithin = 2000;

export class Activity {
  /** What the person's /talk has set the model to do. Their turn must last until it is done. */
  readonly errands: Entry[] = [];
  running = false;
  private readonly ctx: ExtensionContext;
  private readonly link: Link;
  private dialogs = 0;
  private promptAt = -Infinity;
  private told: State | undefined;
  /** Whether Pi has come to rest since the hub last heard so. */
  private rested = true;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, link: Link) {
    this.ctx = ctx;
    this.link = link;
    pi.on("input", () => void (this.promptAt = performance.now()));
    pi.on("ui_prompt_start", () => this.after(() => this.dialogs++));
    pi.on("ui_prompt_end", () => this.after(() => this.dialogs--));
    pi.on("session_before_compact", () => void this.report());
    pi.on("agent_start", () => this.after(() => (this.running = true)));
    pi.on("agent_settled", (event) => {
      if (event.aborted) this.errands.length = 0;
      [this.running, this.promptAt] = [false, -Infinity];
      this.rested ||= this.errands.length === 0;
      return link.briefly(this.report());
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

  /** Tells the hub of any change. What it misses is told at the next report. */
  async report(): Promise<void> {
    const state = this.state();
    const { rested } = this;
    if (state === this.told && !rested) return;
    [this.told, this.rested] = [state, false];
    const states = rested && state !== "idle" ? (["idle", state] as const) : [state];
    try {
      await Promise.all(states.map((one) => this.link.call("state", { state: one })));
    } catch {
      this.told = undefined;
      this.rested ||= rested;
    }
  }

  private state(): State {
    if (this.dialogs > 0) return "waiting";
    return this.running || this.errands.length > 0 || !this.ctx.isIdle() ? "busy" : "idle";
  }

  private after(change: () => unknown): void {
    change();
    void this.report();
  }
}

// Decides when mail enters the conversation. It never uses Pi's queues, which Esc empties:
// mail goes in at the end of a step, at the start or end of a run, or wakes a Pi at rest.

import type { BoundaryResult, BoundaryState, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Activity } from "./activity.ts";
import type { Link } from "./link.ts";
import type { Mailroom } from "./mailroom.ts";
import { atLeast, type Priority } from "./protocol.ts";
import { cueEntry, type Entry, mailEntry } from "./transcript.ts";

export class Courier {
  /** The most urgent mail that waits in the hub. */
  urgency: Priority | undefined;
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly link: Link;
  private readonly mailroom: Mailroom;
  private readonly activity: Activity;
  private reminder = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, link: Link, mailroom: Mailroom, activity: Activity) {
    this.pi = pi;
    this.ctx = ctx;
    this.link = link;
    this.mailroom = mailroom;
    this.activity = activity;
    pi.on("before_agent_start", () => this.beforeRun());
    pi.on("turn_end", (event) => this.atBoundary(event, "steering"));
    pi.on("agent_before_settle", (event) => this.atBoundary(event, "advisory"));
  }

  /** Wakes Pi once more for mail that it has, and never read. */
  remind(): void {
    this.reminder = true;
  }

  /** An interrupt is taken at once, so that no tool is cancelled for mail that then fails to come. */
  async fetchInterrupt(): Promise<void> {
    if (this.activity.running && this.urgency === "interrupt") await this.fetchUrgent("interrupt");
  }

  /** Starts a run if Pi is at rest and something calls for one. */
  async wake(): Promise<void> {
    if (this.activity.atRest() && atLeast(this.urgency, "steering")) await this.fetchUrgent("info");
    const due = this.reminder || this.activity.errands.length > 0 || this.mailroom.held("steering").length > 0;
    if (!due || !this.activity.atRest()) return;
    const entries = this.entries("info");
    const last = entries.pop() ?? reminder();
    for (const entry of entries) this.pi.sendMessage(entry, { triggerTurn: false });
    this.pi.sendMessage(last, { triggerTurn: true });
  }

  private fetchUrgent(least: Priority): Promise<void> {
    this.urgency = undefined; // the bridge tells again if there is more
    return this.link.briefly(this.mailroom.fetch(least));
  }

  /** Mail that did not wake goes in ahead of whatever starts the run. */
  private async beforeRun(): Promise<void> {
    this.reminder = false;
    await this.link.briefly(this.mailroom.fetch("info"));
    for (const entry of this.entries("info")) this.pi.sendMessage(entry, { triggerTurn: false });
  }

  private async atBoundary(event: BoundaryState, least: Priority): Promise<BoundaryResult | undefined> {
    const goesOn = () => event.outcome === "completed" && !this.ctx.signal?.aborted;
    this.mailroom.confirm();
    if (goesOn()) await this.link.briefly(this.mailroom.fetch(least));
    const entries = goesOn() ? this.entries(least) : [];
    if (entries.length === 0) return undefined;
    return { entries: [...event.entries, ...entries.map((entry) => ({ type: "custom_message" as const, ...entry }))], continue: true };
  }

  private entries(least: Priority): Entry[] {
    return [...this.mailroom.give(least).map(mailEntry), ...this.activity.errands.splice(0)];
  }
}

function reminder(): Entry {
  return cueEntry(
    "[panetalk · notice]\nThis conversation stopped before you had read the latest panetalk mail above. Read it now. This notice is not from your human.",
    "panetalk: resuming with unread mail",
  );
}

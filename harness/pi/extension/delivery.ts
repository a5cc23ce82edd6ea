// Reports Pi's events to the engine, and puts in the mail that the engine gives. It never uses Pi's
// queues, which Esc empties: mail goes in at the end of a step, at the start or end of a run, or wakes a Pi at rest.

import type { BoundaryResult, BoundaryState, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Connection } from "../../bridge/client/connection.ts";
import type { Action, Event, Hint, Mail, Status } from "../../bridge/client/protocol.ts";
import { unreadLabel, unreadNotice } from "../../bridge/client/text.ts";
import type { Activity } from "./activity.ts";
import { completes, cueEntry, type Entry, isStored, mailEntered, mailEntry, mailIn, type Message } from "./transcript.ts";
import { showNote } from "./view.ts";

const reminder = cueEntry(unreadNotice, unreadLabel);

export class Delivery {
  hint: Hint = { waiting: false, urgent: false };
  /** The mail for which tools are to be cancelled, until it goes in. */
  interrupt: Mail | undefined;
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly connection: Connection;
  private readonly activity: Activity;
  /** Mail that waits for a point at which Pi cannot drop it. */
  private held: Mail[] = [];
  /** Mail that was passed to Pi, and has not been seen in its file. */
  private readonly given = new Set<string>();
  /** Mail that a completed model call has held. */
  private readonly read: Set<string>;
  private inFlight: string[] = [];
  /** The unread mail in the latest model call, and why that call failed. */
  private carried: string[] = [];
  private failure: string | undefined;
  /** Unread mail that has left the context, and that which this run puts back before the model. */
  private summarized: string[] = [];
  private restored: Mail[] = [];
  /** Whether the engine has yet to hear that Pi can be woken, and whether it is being told. */
  private cameToRest = true;
  private waking = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, connection: Connection, activity: Activity) {
    this.pi = pi;
    this.ctx = ctx;
    this.connection = connection;
    this.activity = activity;
    this.read = new Set([...mailEntered(ctx.sessionManager)].flatMap(([id, { read }]) => (read ? [id] : [])));
    pi.on("before_agent_start", () => this.beforeRun());
    pi.on("context", (event) => this.beforeCall(event.messages));
    pi.on("message_end", (event) => this.afterCall(event.message));
    pi.on("turn_end", (event) => this.atBoundary(event, "step"));
    pi.on("agent_before_settle", (event) => this.atBoundary(event, "turn-ending"));
    pi.on("agent_settled", (event) => this.afterRun(event.aborted));
    pi.on("ui_prompt_end", () => void (this.cameToRest = true));
  }

  /** Takes note of what a new bridge has found unfinished. */
  attached(action: Action): void {
    [this.inFlight, this.cameToRest] = [action.in_flight ?? [], true];
  }

  /** Says what the conversation shows of each message. */
  find(ids: string[]): Record<string, Status> {
    const entered = mailEntered(this.ctx.sessionManager);
    const saved = isStored(this.ctx.sessionManager);
    const status = (id: string): Status => {
      if (!entered.has(id)) return this.given.has(id) || this.held.some((mail) => mail.id === id) ? "pending" : "absent";
      if (!saved) return "pending";
      this.given.delete(id);
      if (this.read.has(id)) return "read";
      return this.summarized.includes(id) ? "summarized" : "stored";
    };
    return Object.fromEntries(ids.map((id) => [id, status(id)]));
  }

  /** Notes mail that is on its way in as a tool's result. */
  inResult(mail: Mail[]): void {
    for (const { id } of mail) this.given.add(id);
  }

  /** Has the engine give the receipts that are due. */
  async confirm(): Promise<void> {
    const news = this.given.size > 0 || this.inFlight.some((id) => this.read.has(id));
    if (news && isStored(this.ctx.sessionManager)) await this.report({ kind: "check" });
  }

  /** Asks about urgent mail that has come during a run. */
  async midTurn(): Promise<void> {
    if (!this.activity.running || !this.hint.urgent) return;
    this.hint.urgent = false; // the bridge tells again
    const action = await this.fetch({ kind: "mid-turn" });
    if (action.interrupt) this.interrupt = action.mail[0];
  }

  /** Starts a run if Pi is at rest and something calls for one. */
  async wake(): Promise<void> {
    const cause = this.hint.urgent || this.cameToRest || this.held.length + this.activity.talkPrompts.length > 0;
    if (!cause || this.waking || !this.activity.atRest()) return;
    const refused = this.held.splice(0).map((mail) => mail.id);
    [this.hint.urgent, this.cameToRest, this.waking, this.interrupt] = [false, false, true, undefined];
    const action = await this.fetch({ kind: "can-wake", settled: true, refused }).catch(() => undefined);
    this.waking = false;
    if (!(action?.wake === true || this.activity.talkPrompts.length > 0) || !this.activity.atRest()) return;
    const entries = this.give();
    const last = entries.pop() ?? reminder;
    for (const entry of entries) this.pi.sendMessage(entry, { triggerTurn: false });
    this.pi.sendMessage(last, { triggerTurn: true });
  }

  private async report(event: Event): Promise<Action> {
    const action = await this.connection.call("report", { event });
    this.inFlight = action.in_flight ?? [];
    return action;
  }

  /** Holds the mail that an event brings, since Pi may have moved on by the time it comes. */
  private async fetch(event: Event): Promise<Action> {
    const action = await this.report(event);
    this.held.push(...action.mail);
    if (action.title && !this.pi.getSessionName()) this.pi.setSessionName(action.title);
    if (action.sent) showNote(this.pi, action.sent);
    if (event.kind === "step") this.activity.retell(); // a step says that Pi is busy
    return action;
  }

  /** Returns what is held, which the caller must pass to Pi before anything else runs. */
  private give(): Entry[] {
    const mail = this.held.splice(0);
    this.interrupt = undefined;
    this.inResult(mail);
    return [...mail.map(mailEntry), ...this.activity.talkPrompts.splice(0)];
  }

  private async beforeRun(): Promise<void> {
    await this.connection.briefly(this.fetch({ kind: "turn-start" }));
    for (const entry of this.give()) this.pi.sendMessage(entry, { triggerTurn: false });
  }

  private async atBoundary(event: BoundaryState, kind: "step" | "turn-ending"): Promise<BoundaryResult | undefined> {
    const goesOn = () => event.outcome === "completed" && !this.ctx.signal?.aborted;
    if (goesOn()) await this.connection.briefly(this.fetch({ kind }));
    const entries = goesOn() ? this.give() : [];
    if (entries.length === 0) return undefined;
    return { entries: [...event.entries, ...entries.map((entry) => ({ type: "custom_message" as const, ...entry }))], continue: true };
  }

  private async beforeCall(messages: Message[]): Promise<{ messages: Message[] } | undefined> {
    this.confirm().catch(() => {});
    const unread = [...new Set([...this.inFlight, ...this.given])].filter((id) => !this.read.has(id));
    this.carried = [];
    if (unread.length + this.restored.length === 0) return undefined;
    const present = new Set(messages.flatMap(mailIn));
    const inCall = (id: string) => present.has(id) || this.restored.some((mail) => mail.id === id);
    // A compaction summed it up, or /tree left it behind.
    this.summarized = unread.filter((id) => !inCall(id));
    if (this.summarized.length > 0) {
      await this.connection.briefly(this.report({ kind: "compacted" }).then(({ mail }) => this.restored.push(...mail)));
    }
    [this.carried, this.summarized] = [unread.filter(inCall), []];
    if (this.restored.length === 0) return undefined;
    const back = this.restored.map((mail): Message => ({ role: "custom", timestamp: 0, ...mailEntry(mail) }));
    return { messages: messages.toSpliced(messages.findIndex((m) => m.role === "compactionSummary") + 1, 0, ...back) };
  }

  private afterCall(message: Message): void {
    if (message.role !== "assistant") return;
    this.failure = message.stopReason === "error" ? (message.errorMessage ?? "the model call failed") : undefined;
    if (!completes(message)) return;
    for (const id of this.carried.splice(0)) this.read.add(id);
    this.confirm().catch(() => {});
  }

  /** Only now is a failure final: until Pi settles it may retry. What it was given and has not stored, it has dropped. */
  private afterRun(aborted: boolean): void {
    if (this.failure !== undefined && !aborted) this.report({ kind: "failed", ids: this.carried, error: this.failure }).catch(() => {});
    [this.carried, this.restored, this.failure, this.cameToRest] = [[], [], undefined, true];
    this.given.clear();
  }
}

// Reports Pi's events to the engine, and puts in the mail that the engine gives. It never uses Pi's
// queues, which Esc empties: mail goes in at the end of a step, at the start or end of a run, or wakes a Pi at rest.

import type { BoundaryResult, BoundaryState, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { abilities, Agent } from "../../bridge/client/agent.ts";
import type { Drafts } from "../../bridge/client/drafts.ts";
import type { Action, Event, Mail, Status } from "../../bridge/client/protocol.ts";
import { unreadLabel, unreadNotice } from "../../bridge/client/text.ts";
import { Interrupts } from "./interrupts.ts";
import { Prompts } from "./prompts.ts";
import { completes, cueEntry, type Entry, isStored, mailEntered, mailEntry, mailIn, type Message, textOf } from "./transcript.ts";

/** A run that starts between a prompt's Enter and that prompt's own run would make Pi drop the prompt. */
const promptStartsWithin = 2000;
const abilitiesIn = { tui: abilities.terminal, rpc: abilities.service, json: abilities.oneAnswer, print: abilities.oneAnswer };
const reminder = cueEntry(unreadNotice, unreadLabel);

export abstract class DeliveringAgent extends Agent {
  readonly harness = "pi";
  protected readonly pi: ExtensionAPI;
  protected readonly ctx: ExtensionContext;
  protected readonly interrupts: Interrupts;
  private running = false;
  private promptAt = -Infinity;
  private openDialogs = 0;
  private answer = "";
  /** How Pi has come to rest, until the engine has heard of it. */
  private rested: Event | undefined = { kind: "rest" };
  /** Mail that waits for a point at which Pi cannot drop it. */
  private held: Mail[] = [];
  /** Mail that was passed to Pi, and has not been seen in its file. */
  private readonly given = new Set<string>();
  /** Mail that a completed model call has held. */
  private readonly read: Set<string>;
  /** The unread mail in the latest model call, and why that call failed. */
  private carried: string[] = [];
  private failure: string | undefined;
  /** Unread mail that has left the context, and that which this run puts back before the model. */
  private summarized: string[] = [];
  private restored: Mail[] = [];

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, drafts: Drafts) {
    super({ conversation: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, can: abilitiesIn[ctx.mode] });
    this.pi = pi;
    this.ctx = ctx;
    this.read = new Set([...mailEntered(ctx.sessionManager)].flatMap(([id, { read }]) => (read ? [id] : [])));
    pi.on("input", () => void (this.promptAt = performance.now()));
    pi.on("ui_prompt_start", ({ title }) => {
      this.dialogs.set(String(++this.openDialogs), title ?? "");
      void this.tell();
    });
    pi.on("ui_prompt_end", () => {
      this.dialogs.delete(String(this.openDialogs--));
      this.cameToRest = true;
      void this.tell();
    });
    pi.on("session_before_compact", () => void this.tell());
    pi.on("before_agent_start", () => this.beforeRun());
    pi.on("agent_start", () => {
      this.running = true;
      void this.tell();
    });
    pi.on("context", (event) => this.beforeCall(event.messages));
    pi.on("before_provider_request", (event) => this.beforeRequest(event.payload));
    pi.on("message_end", (event) => this.afterCall(event.message));
    pi.on("turn_end", (event) => this.atBoundary(event, "step"));
    pi.on("agent_before_settle", (event) => this.atBoundary(event, "turn-ending"));
    pi.on("agent_settled", (event) => this.afterRun(event.aborted));
    this.interrupts = new Interrupts(pi, new Prompts(pi, ctx, this.connection, drafts));
  }

  /** Nothing is looked at before the bridge is up: a wake during start-up would make Pi drop a command-line prompt. */
  override async start(): Promise<void> {
    await this.connection.briefly(this.connection.connect());
    await super.start();
  }

  override async stop(): Promise<void> {
    await Promise.all([this.tell(), super.stop()]);
  }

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

  /** Notes mail that is on its way into the conversation. */
  protected noteGiven(mail: Mail[]): void {
    for (const { id } of mail) this.given.add(id);
  }

  protected override async confirm(): Promise<void> {
    const changed = this.given.size > 0 || this.inFlight.some((id) => this.read.has(id));
    if (changed && isStored(this.ctx.sessionManager)) await this.report({ kind: "check" });
  }

  /** Pi is not idle while it compacts, though no run is under way. */
  protected isWorking(): boolean {
    return this.running || !this.ctx.isIdle();
  }

  /** Whether a run may be started. */
  protected atRest(): boolean {
    return !this.isWorking() && performance.now() - this.promptAt > promptStartsWithin;
  }

  protected async attend(): Promise<void> {
    this.tell().catch(() => {});
    this.confirm().catch(() => {});
    await this.connection.briefly(this.midTurn());
    this.interrupts.cut();
    if (this.wakes) await this.wake();
  }

  /** Tells the engine how Pi has come to rest, and then of any change. What it misses is told at the next look. */
  private async tell(): Promise<void> {
    const { rested } = this;
    this.rested = undefined;
    if (rested && !(await this.tellState(rested))) this.rested ??= rested;
    if (!this.rested || this.isWorking()) await this.tellState(); // a bare rest would end the turn without its answer
  }

  /** Asks about urgent mail that has come during a run. */
  private async midTurn(): Promise<void> {
    if (!this.running || !this.hint.urgent) return;
    this.hint.urgent = false; // the bridge tells again
    const action = await this.fetch({ kind: "mid-turn" });
    if (action.interrupt) this.interrupts.mail = action.mail[0];
  }

  /** Starts a run if Pi is at rest and something calls for one. */
  private async wake(): Promise<void> {
    const cause = this.hint.urgent || this.cameToRest || this.held.length + this.talkPrompts.length > 0;
    if (!cause || !this.atRest()) return;
    const refused = this.held.splice(0).map((mail) => mail.id);
    [this.hint.urgent, this.cameToRest, this.interrupts.mail] = [false, false, undefined];
    const action = await this.fetch({ kind: "can-wake", settled: true, refused }).catch(() => undefined);
    if (!(action?.wake === true || this.talkPrompts.length > 0) || !this.atRest()) return;
    const entries = this.give();
    const last = entries.pop() ?? reminder;
    for (const entry of entries) this.pi.sendMessage(entry, { triggerTurn: false });
    this.pi.sendMessage(last, { triggerTurn: true });
  }

  /** Holds the mail that an event brings, since Pi may have moved on by the time it comes. */
  private async fetch(event: Event): Promise<Action> {
    const action = await this.report(event);
    this.held.push(...action.mail);
    if (action.title && !this.pi.getSessionName()) this.pi.setSessionName(action.title);
    return action;
  }

  /** Returns what is held, which the caller must pass to Pi before anything else runs. */
  private give(): Entry[] {
    const mail = this.held.splice(0);
    this.interrupts.mail = undefined;
    this.noteGiven(mail);
    return [...mail.map(mailEntry), ...this.talkPrompts.splice(0).map((prompt) => cueEntry(prompt))];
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

  /** An extension that is loaded later may have taken mail out of the call. */
  private beforeRequest(payload: unknown): void {
    if (this.carried.length === 0) return;
    const sent = JSON.stringify(payload);
    this.carried = this.carried.filter((id) => sent.includes(id));
  }

  private afterCall(message: Message): void {
    if (message.role !== "assistant") return;
    this.failure = message.stopReason === "error" ? (message.errorMessage ?? "the model call failed") : undefined;
    this.answer = completes(message) ? textOf(message) : "";
    if (!completes(message)) return;
    for (const id of this.carried.splice(0)) this.read.add(id);
    this.confirm().catch(() => {});
  }

  /** Only now is a failure final: until Pi settles it may retry. What it was given and has not stored, it has dropped. */
  private async afterRun(aborted: boolean): Promise<void> {
    if (aborted) this.talkPrompts.length = 0;
    if (this.talkPrompts.length === 0) this.rested = { kind: "rest", text: this.answer, stopped: aborted };
    [this.running, this.promptAt, this.answer] = [false, -Infinity, ""];
    const told = this.tell();
    if (this.failure !== undefined && !aborted) this.report({ kind: "failed", ids: this.carried, error: this.failure }).catch(() => {});
    [this.carried, this.restored, this.failure, this.cameToRest] = [[], [], undefined, true];
    this.given.clear(); // before any wait, in which a wake could give Pi more
    await this.connection.briefly(told);
  }
}

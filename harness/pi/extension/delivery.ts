// Reports Pi's events to the engine, and injects the mail that the engine returns. It never uses Pi's
// queues, which Esc empties: mail is added at the end of a step or at the start or end of a run, or it wakes an idle Pi.
// What Pi calls a turn is a step here: one model call and its tools. What it calls a run is a turn here.

import type { BoundaryResult, BoundaryState, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { abilities, Agent } from "../../bridge/client/agent.ts";
import type { Drafts } from "../../bridge/client/drafts.ts";
import type { Action, Event, Mail, Status } from "../../bridge/client/protocol.ts";
import { unreadLabel, unreadWakePrompt } from "../../bridge/client/text.ts";
import { Interrupts } from "./interrupts.ts";
import { Prompts } from "./prompts.ts";
import {
  type Entry, instructionEntry, isCompleteAnswer, isStored, mailEntry, mailIn, type Message, storedMail, textOf,
} from "./transcript.ts";

/** A run that starts between a prompt's Enter and that prompt's own run would make Pi drop the prompt. */
const promptStartTimeout = 2000;
const abilitiesByMode = { tui: abilities.terminal, rpc: abilities.service, json: abilities.oneShot, print: abilities.oneShot };
const unreadReminder = instructionEntry(unreadWakePrompt, unreadLabel);

export abstract class DeliveringAgent extends Agent {
  readonly harness = "pi";
  protected readonly pi: ExtensionAPI;
  protected readonly ctx: ExtensionContext;
  protected readonly interrupts: Interrupts;
  private running = false;
  private promptAt = -Infinity;
  private openDialogs = 0;
  private answer = "";
  /** How the last turn ended, until that has been reported to the engine. */
  private unreportedTurnEnd: Event | undefined = { kind: "turn-ended" };
  /** Mail that waits for a point at which Pi cannot drop it. */
  private held: Mail[] = [];
  /** Mail that was passed to Pi, and has not been seen in its file. */
  private readonly unconfirmedMail = new Set<string>();
  /** Mail that was in a completed model call. */
  private readonly read: Set<string>;
  /** The unread mail in the latest model call, and why that call failed. */
  private mailInLastCall: string[] = [];
  private failure: string | undefined;
  /** Unread mail that is no longer in the context, and the mail that this run adds back to its model calls. */
  private summarized: string[] = [];
  private restored: Mail[] = [];

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, drafts: Drafts) {
    super({ conversation: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, can: abilitiesByMode[ctx.mode] });
    this.pi = pi;
    this.ctx = ctx;
    this.read = new Set([...storedMail(ctx.sessionManager)].flatMap(([id, { read }]) => (read ? [id] : [])));
    pi.on("input", () => void (this.promptAt = performance.now()));
    pi.on("ui_prompt_start", ({ title }) => {
      this.dialogs.set(String(++this.openDialogs), title ?? "");
      void this.syncState();
    });
    pi.on("ui_prompt_end", () => {
      this.dialogs.delete(String(this.openDialogs--));
      this.becameIdle = true;
      void this.syncState();
    });
    pi.on("session_before_compact", () => void this.syncState());
    pi.on("before_agent_start", () => this.beforeRun());
    pi.on("agent_start", () => {
      this.running = true;
      void this.syncState();
    });
    pi.on("context", (event) => this.beforeCall(event.messages));
    pi.on("before_provider_request", (event) => this.beforeRequest(event.payload));
    pi.on("message_end", (event) => this.afterCall(event.message));
    pi.on("turn_end", (event) => this.atBoundary(event, "tools-finished"));
    pi.on("agent_before_settle", (event) => this.atBoundary(event, "turn-ending"));
    pi.on("agent_settled", (event) => this.afterRun(event.aborted));
    this.interrupts = new Interrupts(pi, new Prompts(pi, ctx, this.connection, drafts));
  }

  /** Polling starts only once the bridge is up: a wake during start-up would make Pi drop a command-line prompt. */
  override async start(): Promise<void> {
    await this.connection.waitWithTimeout(this.connection.connect());
    await super.start();
  }

  override async stop(): Promise<void> {
    await Promise.all([this.syncState(), super.stop()]);
  }

  find(ids: string[]): Record<string, Status> {
    const entered = storedMail(this.ctx.sessionManager);
    const saved = isStored(this.ctx.sessionManager);
    const status = (id: string): Status => {
      if (!entered.has(id)) return this.unconfirmedMail.has(id) || this.held.some((mail) => mail.id === id) ? "pending" : "absent";
      if (!saved) return "pending";
      this.unconfirmedMail.delete(id);
      if (this.read.has(id)) return "read";
      return this.summarized.includes(id) ? "summarized" : "stored";
    };
    return Object.fromEntries(ids.map((id) => [id, status(id)]));
  }

  /** Records mail that is on its way into the conversation. */
  protected recordUnconfirmed(mail: Mail[]): void {
    for (const { id } of mail) this.unconfirmedMail.add(id);
  }

  protected override async updateReceipts(): Promise<void> {
    const changed = this.unconfirmedMail.size > 0 || this.inFlight.some((id) => this.read.has(id));
    if (changed && isStored(this.ctx.sessionManager)) await this.report({ kind: "update" });
  }

  /** Pi is not idle while it compacts, though no run is under way. */
  protected isWorking(): boolean {
    return this.running || !this.ctx.isIdle();
  }

  /** Whether a run may be started. */
  protected canStartRun(): boolean {
    return !this.isWorking() && performance.now() - this.promptAt > promptStartTimeout;
  }

  protected async processPending(): Promise<void> {
    this.syncState().catch(() => {});
    this.updateReceipts().catch(() => {});
    await this.connection.waitWithTimeout(this.handleMidTurn());
    this.interrupts.cancelTools();
    if (this.canWake) await this.wake();
  }

  /** Reports how the last turn ended, and then any change of state. A failed report is retried at the next poll. */
  private async syncState(): Promise<void> {
    const { unreportedTurnEnd } = this;
    this.unreportedTurnEnd = undefined;
    if (unreportedTurnEnd && !(await this.reportState(unreportedTurnEnd))) this.unreportedTurnEnd ??= unreportedTurnEnd;
    if (!this.unreportedTurnEnd || this.isWorking()) await this.reportState(); // a plain idle report would lose the turn's answer
  }

  /** Asks about urgent mail that has come during a run. */
  private async handleMidTurn(): Promise<void> {
    if (!this.running || !this.mailboxStatus.urgent) return;
    this.mailboxStatus.urgent = false; // the bridge will set it again
    const action = await this.fetchMail({ kind: "mid-turn" });
    if (action.interrupt) this.interrupts.mail = action.mail[0];
  }

  /** Starts a run if Pi is idle and there is a reason to. */
  private async wake(): Promise<void> {
    const hasCause = this.mailboxStatus.urgent || this.becameIdle || this.held.length + this.talkPrompts.length > 0;
    if (!hasCause || !this.canStartRun()) return;
    const refused = this.held.splice(0).map((mail) => mail.id);
    [this.mailboxStatus.urgent, this.becameIdle, this.interrupts.mail] = [false, false, undefined];
    const action = await this.fetchMail({ kind: "can-wake", no_mail_in_transit: true, refused }).catch(() => undefined);
    if (!(action?.wake === true || this.talkPrompts.length > 0) || !this.canStartRun()) return;
    const entries = this.takeHeld();
    const last = entries.pop() ?? unreadReminder;
    for (const entry of entries) this.pi.sendMessage(entry, { triggerTurn: false });
    this.pi.sendMessage(last, { triggerTurn: true });
  }

  /** Reports an event and holds the resulting mail, since Pi may have moved on by the time it arrives. */
  private async fetchMail(event: Event): Promise<Action> {
    const action = await this.report(event);
    this.held.push(...action.mail);
    if (action.title && !this.pi.getSessionName()) this.pi.setSessionName(action.title);
    return action;
  }

  /** Removes and returns the held mail and /talk prompts. The caller must pass them to Pi before anything else runs. */
  private takeHeld(): Entry[] {
    const mail = this.held.splice(0);
    this.interrupts.mail = undefined;
    this.recordUnconfirmed(mail);
    return [...mail.map(mailEntry), ...this.talkPrompts.splice(0).map((prompt) => instructionEntry(prompt))];
  }

  private async beforeRun(): Promise<void> {
    await this.connection.waitWithTimeout(this.fetchMail({ kind: "turn-start" }));
    for (const entry of this.takeHeld()) this.pi.sendMessage(entry, { triggerTurn: false });
  }

  private async atBoundary(event: BoundaryState, kind: "tools-finished" | "turn-ending"): Promise<BoundaryResult | undefined> {
    const continues = () => event.outcome === "completed" && !this.ctx.signal?.aborted;
    if (continues()) await this.connection.waitWithTimeout(this.fetchMail({ kind }));
    const entries = continues() ? this.takeHeld() : [];
    if (entries.length === 0) return undefined;
    return { entries: [...event.entries, ...entries.map((entry) => ({ type: "custom_message" as const, ...entry }))], continue: true };
  }

  private async beforeCall(messages: Message[]): Promise<{ messages: Message[] } | undefined> {
    this.updateReceipts().catch(() => {});
    const unread = [...new Set([...this.inFlight, ...this.unconfirmedMail])].filter((id) => !this.read.has(id));
    this.mailInLastCall = [];
    if (unread.length + this.restored.length === 0) return undefined;
    const present = new Set(messages.flatMap(mailIn));
    const inCall = (id: string) => present.has(id) || this.restored.some((mail) => mail.id === id);
    // A compaction summarized it, or /tree left it on another branch.
    this.summarized = unread.filter((id) => !inCall(id));
    if (this.summarized.length > 0) {
      await this.connection.waitWithTimeout(this.report({ kind: "compacted" }).then(({ mail }) => this.restored.push(...mail)));
    }
    [this.mailInLastCall, this.summarized] = [unread.filter(inCall), []];
    if (this.restored.length === 0) return undefined;
    const restoredMessages = this.restored.map((mail): Message => ({ role: "custom", timestamp: 0, ...mailEntry(mail) }));
    return { messages: messages.toSpliced(messages.findIndex((m) => m.role === "compactionSummary") + 1, 0, ...restoredMessages) };
  }

  /** An extension that is loaded later may have taken mail out of the call. */
  private beforeRequest(payload: unknown): void {
    if (this.mailInLastCall.length === 0) return;
    const sent = JSON.stringify(payload);
    this.mailInLastCall = this.mailInLastCall.filter((id) => sent.includes(id));
  }

  private afterCall(message: Message): void {
    if (message.role !== "assistant") return;
    this.failure = message.stopReason === "error" ? (message.errorMessage ?? "the model call failed") : undefined;
    this.answer = isCompleteAnswer(message) ? textOf(message) : "";
    if (!isCompleteAnswer(message)) return;
    for (const id of this.mailInLastCall.splice(0)) this.read.add(id);
    this.updateReceipts().catch(() => {});
  }

  /** Only now is a failure final: Pi may retry until agent_settled. Mail that Pi was given and has not stored has been dropped. */
  private async afterRun(aborted: boolean): Promise<void> {
    if (aborted) this.talkPrompts.length = 0;
    if (this.talkPrompts.length === 0) this.unreportedTurnEnd = { kind: "turn-ended", text: this.answer, stopped: aborted };
    [this.running, this.promptAt, this.answer] = [false, -Infinity, ""];
    const reported = this.syncState();
    if (this.failure !== undefined && !aborted) {
      this.report({ kind: "failed", ids: this.mailInLastCall, error: this.failure }).catch(() => {});
    }
    [this.mailInLastCall, this.restored, this.failure, this.becameIdle] = [[], [], undefined, true];
    this.unconfirmedMail.clear(); // before any await, during which a wake could give Pi more
    await this.connection.waitWithTimeout(reported);
  }
}

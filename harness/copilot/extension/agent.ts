// The session on Copilot's screen, as an agent of the hub: reports its events, and injects the mail that the engine returns.
//
// Copilot does not wait for the extension. So steering mail goes into Copilot's queue on arrival, and Copilot adds it at the next step.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Session, SessionEvent } from "@github/copilot-sdk/extension";
import { abilities, Agent, killGroup } from "../../bridge/client/agent.ts";
import type { Bridge } from "../../bridge/client/bridge.ts";
import type { Action, Event, Outcome, Status, Variables } from "../../bridge/client/protocol.ts";
import { numberIfDuplicated, formatMail, unreadLabel, unreadWakePrompt } from "../../bridge/client/text.ts";
import { guardShell } from "./guards.ts";
import { History } from "./history.ts";
import { EventLog, mailIn, source } from "./record.ts";

/** A message that Copilot has accepted starts its turn within this time. */
const turnStartTimeout = 15_000;
/** Copilot writes an event to its file within this time. */
const storeTimeout = 10_000;
/** How long tools other than the shell get to finish before their turn is aborted. */
const gracePeriod = 2000;
/** The tools that wait for the person. */
const questions = new Set(["ask_user", "exit_plan_mode"]);

/** The state of the running turn. */
interface Turn {
  answer: string;
  finished: boolean;
  failure?: string;
  /** The mail that was added to the conversation during it. */
  entered: string[];
  /** Whether we have ended it for an interrupt. */
  cancelled: boolean;
}

export class SessionAgent extends Agent {
  readonly harness = "copilot";
  private readonly session: Session;
  private readonly events: EventLog;
  private readonly history = new History((text) => this.connection.call("typed", { text }).catch(() => false));
  private readonly unsubscribe: () => void;
  private turn: Turn | undefined;
  private compacting = false;
  private startingAt = -Infinity;
  private promptAt = -Infinity;
  /** Mail passed to Copilot but not yet seen in its events file, with the time it entered the conversation, once it has. */
  private readonly unconfirmedMail = new Map<string, number | undefined>();
  /** How many deliveries have begun, and how many of those have ended. One ends when Copilot has answered its send. */
  private readonly deliveries = { begun: 0, ended: 0 };
  /** Until this time, the events file may still gain events that affect receipts. */
  private checkReceiptsUntil = 0;
  /** The running tools, by call id. */
  private readonly tools = new Map<string, { name: string; command: string }>();
  private files: string[] = [];
  private interrupt: { ids: string[]; cancelledAt?: number } | undefined;
  private step = new AbortController();
  private ownDialog: string | undefined;
  /** Reports that must reach the engine in the order of their events. */
  private reporting: Promise<unknown> = Promise.resolve();

  constructor(session: Session, cwd: string) {
    super({ conversation: session.sessionId, cwd, can: isHeadless(session) ? abilities.oneShot : abilities.terminal });
    this.session = session;
    this.events = new EventLog(join(session.workspacePath, "events.jsonl"));
    this.unsubscribe = session.on((event) => this.onEvent(event));
  }

  override async stop(): Promise<void> {
    this.unsubscribe();
    await super.stop();
  }

  override async onAttached(variables: Variables, bridge: Bridge): Promise<void> {
    await guardShell(this.session, variables).catch(() => {});
    await super.onAttached(variables, bridge);
    this.serialize(() => this.reportTitle());
  }

  override async tool(name: string, args: unknown, signal: AbortSignal | undefined): Promise<Outcome> {
    await this.connection.waitWithTimeout(this.reporting); // first report the prompt that led to this call
    const outcome = await super.tool(name, args, AbortSignal.any([this.step.signal, ...(signal ? [signal] : [])]));
    for (const { id } of outcome.mail) this.unconfirmedMail.set(id, undefined);
    return outcome;
  }

  async talk(text: string): Promise<void> {
    const entry = await this.history.take(`/talk ${text}`);
    await this.command(text, (await entry?.typed) ?? false);
  }

  async find(ids: string[]): Promise<Record<string, Status>> {
    const stored = await this.events.read();
    const status = (id: string): Status => {
      const found = stored.get(id) ?? "absent";
      if (found === "stored" || found === "read") this.unconfirmedMail.delete(id);
      return this.unconfirmedMail.has(id) ? "pending" : found;
    };
    return Object.fromEntries(ids.map((id) => [id, status(id)]));
  }

  protected isWorking(): boolean {
    return this.turn !== undefined || this.compacting || performance.now() - this.startingAt < turnStartTimeout;
  }

  protected async processPending(): Promise<void> {
    await this.connection.waitWithTimeout(this.reporting);
    if (performance.now() < this.checkReceiptsUntil) await this.updateReceipts().catch(() => {});
    await this.pollDialogs();
    if (this.runningCommands > 0 && !this.isWorking()) return;
    if (this.turn?.finished) await this.endTurn(this.turn);
    await this.reportState();
    if (this.turn && !this.turn.finished) await this.handleMidTurn(this.turn);
    else if (this.canWake && !this.isWorking() && this.dialogs.size === 0) await this.wake();
  }

  /** Copilot draws a log's text as Markdown. */
  protected display(text: string): void {
    const escaped = text.replaceAll(/[\\`*_~<[\]&]|^ *[-+#>=|]/gm, (match) => match.replace(/\S/, "\\$&"));
    if (this.canWake) this.session.log(escaped).catch(() => {});
  }

  protected async select(title: string, options: string[], signal: AbortSignal): Promise<number> {
    const dismiss = () => {
      const requestId = this.ownDialog;
      if (requestId) this.session.rpc.ui.handlePendingElicitation({ requestId, result: { action: "cancel" } }).catch(() => {});
    };
    const lines = numberIfDuplicated(options);
    signal.throwIfAborted();
    signal.addEventListener("abort", dismiss);
    const choice = await this.session.ui.select(title, lines).finally(() => signal.removeEventListener("abort", dismiss));
    return choice === null ? -1 : lines.indexOf(choice);
  }

  private serialize(work: () => Promise<unknown>): void {
    this.reporting = this.reporting.then(work).catch(() => {});
  }

  private onEvent(event: SessionEvent): void {
    const { type, data, agentId } = event;
    if (agentId) return;
    for (const id of mailIn(event)) this.onMailEntered(id);
    switch (type) {
      case "pending_messages.modified":
        this.history.expect();
        return;
      case "hook.start":
        if (data.hookType === "userPromptSubmitted" && !this.isWorking()) this.onPromptSubmitted();
        return;
      case "user.message":
        this.ensureTurn();
        if (data.source === undefined) this.reportPrompt(data.content);
        break;
      case "assistant.turn_start":
        this.ensureTurn();
        this.tools.clear();
        break;
      case "assistant.message":
        this.ensureTurn().answer = (data.chunkIndex ? this.ensureTurn().answer : "") + data.content;
        [this.ensureTurn().failure, this.checkReceiptsUntil] = [undefined, performance.now() + storeTimeout];
        break;
      case "tool.execution_start":
        this.tools.set(data.toolCallId, { name: data.toolName, command: data.arguments?.command ?? "" });
        break;
      case "tool.execution_complete":
        this.tools.delete(data.toolCallId);
        this.files.push(...(data.fileEdits ?? []).map(({ path }) => path));
        if (this.tools.size === 0) this.serialize(() => this.afterStep());
        break;
      case "session.error":
        if (this.turn) this.turn.failure = data.message;
        return;
      case "abort":
        if (this.turn && !this.turn.cancelled) this.onStopped(this.turn);
        break;
      case "assistant.idle":
        if (this.turn) this.turn.finished = true;
        this.tools.clear();
        break;
      case "elicitation.requested":
        if (this.dialogs.has("panetalk")) this.ownDialog = data.requestId;
        else this.dialogs.set(data.requestId, data.message ?? "");
        break;
      case "elicitation.completed":
        this.dialogs.delete(data.requestId);
        break;
      case "session.compaction_start":
        this.compacting = true;
        break;
      case "session.compaction_complete":
        [this.compacting, this.becameIdle] = [false, true];
        if (this.turn && !this.turn.finished) this.serialize(() => this.deliver({ kind: "compacted" }));
        break;
      case "session.title_changed":
        this.serialize(() => this.reportTitle());
        return;
      default:
        return;
    }
    this.poll();
  }

  private ensureTurn(): Turn {
    [this.startingAt, this.promptAt] = [-Infinity, -Infinity];
    this.turn ??= { answer: "", finished: false, entered: [], cancelled: false };
    this.turn.finished = false;
    return this.turn;
  }

  private onMailEntered(id: string): void {
    if (this.unconfirmedMail.has(id)) this.unconfirmedMail.set(id, performance.now());
    this.ensureTurn().entered.push(id);
    this.checkReceiptsUntil = performance.now() + storeTimeout;
    if (this.interrupt?.ids.includes(id)) [this.interrupt, this.step] = [undefined, new AbortController()];
  }

  /** Our command hook delays the prompt meanwhile, so that the mail is in its first model call. */
  private onPromptSubmitted(): void {
    this.promptAt = performance.now();
    void this.connection.connect(); // a person is present, so retry a failed connection
    this.serialize(() => this.deliver({ kind: "turn-start" }));
  }

  private reportPrompt(text: string): void {
    const taken = this.canWake ? this.history.take(text) : undefined; // with -p there is no keyboard
    this.serialize(async () => {
      const entry = await taken;
      await this.report({ kind: "prompt", text: entry?.text ?? text, typed: (await entry?.typed) ?? false });
    });
  }

  /** After Esc, Copilot continues with what is queued, with no "idle" event in between. */
  private onStopped({ entered }: Turn): void {
    [this.turn, this.becameIdle, this.talkPrompts.length] = [undefined, true, 0];
    this.tools.clear();
    this.serialize(() => this.reportState({ kind: "turn-ended", stopped: true, ids: entered }));
  }

  private async afterStep(): Promise<void> {
    const files = this.files.splice(0);
    if (this.turn && !this.turn.finished && this.unconfirmedMail.size === 0 && !this.mailboxStatus.urgent) {
      await this.deliver({ kind: "tools-finished", files });
    } else {
      await this.report({ kind: "update", files });
    }
  }

  private async reportTitle(): Promise<void> {
    const { workspace } = await this.session.rpc.workspaces.getWorkspace();
    // Copilot's automatic title is usually the first prompt, which the engine already has.
    if (workspace?.user_named) await this.report({ kind: "update", name: workspace.name });
  }

  /** Copilot sends an extension no event when it asks for a permission. */
  private async pollDialogs(): Promise<void> {
    const asked = this.tools.size > 0 ? (await this.session.rpc.permissions.pendingRequests()).items : [];
    const asking = [...this.tools].find(([id, { name }]) => questions.has(name) || asked.some(({ request }) => request.toolCallId === id));
    const asks = asking ? `${asking[1].name} ${asking[1].command}`.trim() : asked[0]?.request.kind;
    if (asks === undefined) this.dialogs.delete("tool");
    else this.dialogs.set("tool", asks);
  }

  /** Reports an event, and passes the resulting mail to Copilot. That starts a turn if none is running. */
  private async deliver(event: Event): Promise<Action> {
    this.deliveries.begun++;
    try {
      const action = await this.report({ ...event, harness_queues_mail: true });
      await this.injectMail(action);
      return action;
    } finally {
      this.deliveries.ended++;
    }
  }

  private async injectMail(action: Action): Promise<void> {
    const { mail } = action;
    for (const { id } of mail) this.unconfirmedMail.set(id, undefined); // before any await, during which it could look dropped
    if (action.title) await this.session.rpc.name.setAuto({ summary: action.title }).catch(() => {});
    for (const one of mail) this.show(formatMail(one));
    if (mail.length > 0) {
      const label = `✉ mail from ${[...new Set(mail.map(({ from }) => from))].join(", ")}`;
      await this.send(mail.map(({ text }) => text).join("\n"), label);
    } else if (action.wake) {
      this.show(unreadLabel);
      await this.send(unreadWakePrompt, unreadLabel);
    }
  }

  /** Only what the person asked for counts as a premium request. */
  private async send(prompt: string, displayPrompt: string, billable = false): Promise<void> {
    if (!this.turn || this.turn.finished) [this.startingAt, this.turn, this.becameIdle] = [performance.now(), undefined, true];
    await this.session.rpc.send({ prompt, displayPrompt, source, mode: "immediate", billable });
  }

  private async sendTalkPrompts(): Promise<void> {
    if (this.talkPrompts.length > 0) await this.send(this.talkPrompts.splice(0).join("\n\n"), "panetalk: /talk", true);
  }

  private async handleMidTurn(turn: Turn): Promise<void> {
    await this.sendTalkPrompts();
    if (this.mailboxStatus.urgent) {
      this.mailboxStatus.urgent = false; // the bridge will set it again
      const action = await this.deliver({ kind: "mid-turn" });
      const ids = action.mail.flatMap(({ id, priority }) => (priority === "interrupt" && !turn.entered.includes(id) ? [id] : []));
      if (action.interrupt && this.canWake && ids.length > 0) this.interrupt ??= { ids };
    }
    if (this.interrupt && this.tools.size > 0 && this.dialogs.size === 0) await this.cancelTools(turn, this.interrupt);
  }

  /** Copilot's own interrupt leaves a command running in the background and blames the person, so it is used only for other tools. */
  private async cancelTools(turn: Turn, interrupt: { cancelledAt?: number }): Promise<void> {
    this.step.abort();
    const { tasks } = await this.session.rpc.tasks.list();
    const shells = tasks.filter((task) => task.type === "shell" && task.status === "running" && task.executionMode === "sync");
    for (const { pid } of shells) if (pid) killGroup(pid);
    const others = [...this.tools.values()].some(({ name }) => name !== "bash" && !name.startsWith("talk_"));
    interrupt.cancelledAt ??= performance.now();
    if (!others || turn.cancelled || performance.now() - interrupt.cancelledAt < gracePeriod) return;
    turn.cancelled = true;
    await this.session.rpc.interruptMainTurn({ flushQueued: true });
  }

  private async endTurn(turn: Turn): Promise<void> {
    const { failure, answer, entered } = turn;
    // Decide nothing until the events file shows what became of the turn's mail.
    const stored = await this.events.read();
    const written = entered.every((id) => (failure ? stored.has(id) : stored.get(id) !== "stored" && stored.has(id)));
    if (!written && performance.now() < this.checkReceiptsUntil) return;
    if (failure) await this.report({ kind: "failed", ids: entered, error: failure }).catch(() => {});
    else if (this.canWake && turn.finished) await this.deliver({ kind: "turn-ending" }).catch(() => {});
    if (turn.finished) await this.sendTalkPrompts();
    if (this.turn !== turn || !turn.finished) return;
    [this.turn, this.becameIdle, this.interrupt, this.step] = [undefined, true, undefined, new AbortController()];
    await this.reportState({ kind: "turn-ended", text: failure ? "" : answer });
  }

  private async wake(): Promise<void> {
    await this.sendTalkPrompts();
    const { begun } = this.deliveries;
    const isQuiet = () =>
      this.deliveries.begun === begun && this.deliveries.ended === begun &&
      !this.isWorking() && performance.now() - this.promptAt >= turnStartTimeout;
    if (!(this.mailboxStatus.urgent || this.becameIdle) || !isQuiet() || !(await this.isIdle())) return;
    const dropped = await this.findDroppedMail();
    if (!isQuiet()) return;
    for (const id of dropped) this.unconfirmedMail.delete(id);
    [this.mailboxStatus.urgent, this.becameIdle] = [false, this.unconfirmedMail.size > 0];
    await this.deliver({ kind: "can-wake", no_mail_in_transit: true });
  }

  /** Mail leaves the queue before any event announces its turn. Only isProcessing shows that, so it is checked before and after. */
  private async isIdle(): Promise<boolean> {
    const { metadata, queue } = this.session.rpc;
    // Background work may count as processing too, and must not hold up a wake while no mail is on its way.
    const mayHoldMail = async () => [...this.unconfirmedMail.values()].includes(undefined) && (await metadata.isProcessing()).processing;
    if (await mayHoldMail()) return false;
    const { items, steeringMessages, withdrawableTurnMessageId } = await queue.pendingItems();
    if (items.length + steeringMessages.length > 0 || withdrawableTurnMessageId) return false;
    return !(await mayHoldMail());
  }

  /** The unconfirmed mail that is missing from an idle Copilot's conversation. Its file may lag, so this asks Copilot itself. */
  private async findDroppedMail(): Promise<string[]> {
    const overdue = [...this.unconfirmedMail].flatMap(([id, at]) => (at === undefined || performance.now() - at > storeTimeout ? [id] : []));
    if (overdue.length === 0) return [];
    const held = new Set((await this.session.getEvents()).flatMap(mailIn));
    const stored = await this.events.read();
    const late = overdue.filter((id) => held.has(id) && !stored.has(id));
    for (const id of late) this.unconfirmedMail.set(id, performance.now());
    return overdue.filter((id) => !late.includes(id));
  }
}

/** Copilot offers dialogs even when nobody can answer. Its arguments alone are not enough, since a prompt may look like a flag. */
function isHeadless({ capabilities }: Session): boolean {
  if (capabilities.ui?.canvases) return false;
  const { stdout } = spawnSync("ps", ["-ww", "-o", "args=", "-p", String(process.ppid)], { encoding: "utf8" });
  return /\s(-[a-z]?p|--prompt|--acp|--headless)[\s=]/.test(stdout);
}

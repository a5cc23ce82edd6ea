// The session on Copilot's screen, as an agent of the hub: reports its events, and puts in the mail that the engine gives.
//
// Copilot waits for none of this. So steering mail goes into its own queue as soon as it comes, and Copilot adds it at the next step.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Session, SessionEvent } from "@github/copilot-sdk/extension";
import { abilities, Agent, killGroup } from "../../bridge/client/agent.ts";
import type { Bridge } from "../../bridge/client/bridge.ts";
import type { Action, Event, Outcome, Status, Variables } from "../../bridge/client/protocol.ts";
import { distinct, mailCard, unreadLabel, unreadNotice } from "../../bridge/client/text.ts";
import { guardShell } from "./guards.ts";
import { History } from "./history.ts";
import { Events, mailIn, source } from "./record.ts";

/** A message that Copilot has taken starts its turn within this time. */
const startsWithin = 15_000;
/** Copilot writes an event to its file within this time. */
const storedWithin = 10_000;
/** How long other tools than the shell have to end, before their turn is ended. */
const grace = 2000;
/** The tools that wait for the person. */
const questions = new Set(["ask_user", "exit_plan_mode"]);

/** What is known of the turn that is under way. */
interface Turn {
  answer: string;
  over: boolean;
  failure?: string;
  /** The mail that has entered it. */
  entered: string[];
  /** Whether we have ended it for an interrupt. */
  cancelled: boolean;
}

export class SessionAgent extends Agent {
  readonly harness = "copilot";
  private readonly session: Session;
  private readonly events: Events;
  private readonly history = new History((text) => this.connection.call("typed", { text }).catch(() => false));
  private readonly unsubscribe: () => void;
  private turn: Turn | undefined;
  private compacting = false;
  private startingAt = -Infinity;
  private promptAt = -Infinity;
  /** Mail that Copilot has and its file lacks: with the time at which it entered the conversation, once it has. */
  private readonly given = new Map<string, number | undefined>();
  /** How many deliveries have begun, and how many of those have ended with Copilot's answer to their send. */
  private readonly deliveries = { begun: 0, ended: 0 };
  /** Until then the file may have news. */
  private confirmUntil = 0;
  /** The tools that are running, each with what it does. */
  private readonly tools = new Map<string, { name: string; command: string }>();
  private files: string[] = [];
  private interrupt: { ids: string[]; cutAt?: number } | undefined;
  private step = new AbortController();
  private ownDialog: string | undefined;
  /** Reports that must reach the engine in the order of their events. */
  private reporting: Promise<unknown> = Promise.resolve();

  constructor(session: Session, cwd: string) {
    super({ conversation: session.sessionId, cwd, can: isHeadless(session) ? abilities.oneAnswer : abilities.terminal });
    this.session = session;
    this.events = new Events(join(session.workspacePath, "events.jsonl"));
    this.unsubscribe = session.on((event) => this.see(event));
  }

  override async stop(): Promise<void> {
    this.unsubscribe();
    await super.stop();
  }

  override async attached(variables: Variables, bridge: Bridge): Promise<void> {
    await guardShell(this.session, variables).catch(() => {});
    await super.attached(variables, bridge);
    this.inOrder(() => this.reportTitle());
  }

  override async tool(name: string, args: unknown, signal: AbortSignal | undefined): Promise<Outcome> {
    await this.connection.briefly(this.reporting); // the prompt that asked for it
    const outcome = await super.tool(name, args, AbortSignal.any([this.step.signal, ...(signal ? [signal] : [])]));
    for (const { id } of outcome.mail) this.given.set(id, undefined);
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
      if (found === "stored" || found === "read") this.given.delete(id);
      return this.given.has(id) ? "pending" : found;
    };
    return Object.fromEntries(ids.map((id) => [id, status(id)]));
  }

  protected isWorking(): boolean {
    return this.turn !== undefined || this.compacting || performance.now() - this.startingAt < startsWithin;
  }

  protected async attend(): Promise<void> {
    await this.connection.briefly(this.reporting);
    if (performance.now() < this.confirmUntil) await this.confirm().catch(() => {});
    await this.noteDialogs();
    if (this.commands > 0 && !this.isWorking()) return;
    if (this.turn?.over) await this.endTurn(this.turn);
    await this.tellState();
    if (this.turn && !this.turn.over) await this.midTurn(this.turn);
    else if (this.wakes && !this.isWorking() && this.dialogs.size === 0) await this.wake();
  }

  /** Copilot draws a log's text as Markdown. */
  protected display(text: string): void {
    const escaped = text.replaceAll(/[\\`*_~<[\]&]|^ *[-+#>=|]/gm, (sign) => sign.replace(/\S/, "\\$&"));
    if (this.wakes) this.session.log(escaped).catch(() => {});
  }

  protected async select(title: string, options: string[], signal: AbortSignal): Promise<number> {
    const dismiss = () => {
      const requestId = this.ownDialog;
      if (requestId) this.session.rpc.ui.handlePendingElicitation({ requestId, result: { action: "cancel" } }).catch(() => {});
    };
    const lines = distinct(options);
    signal.throwIfAborted();
    signal.addEventListener("abort", dismiss);
    const choice = await this.session.ui.select(title, lines).finally(() => signal.removeEventListener("abort", dismiss));
    return choice === null ? -1 : lines.indexOf(choice);
  }

  private inOrder(work: () => Promise<unknown>): void {
    this.reporting = this.reporting.then(work).catch(() => {});
  }

  private see(event: SessionEvent): void {
    const { type, data, agentId } = event;
    if (agentId) return;
    for (const id of mailIn(event)) this.entered(id);
    switch (type) {
      case "pending_messages.modified":
        this.history.expect();
        return;
      case "hook.start":
        if (data.hookType === "userPromptSubmitted" && !this.isWorking()) this.promptComes();
        return;
      case "user.message":
        this.begin();
        if (data.source === undefined) this.prompt(data.content);
        break;
      case "assistant.turn_start":
        this.begin();
        this.tools.clear();
        break;
      case "assistant.message":
        this.begin().answer = (data.chunkIndex ? this.begin().answer : "") + data.content;
        [this.begin().failure, this.confirmUntil] = [undefined, performance.now() + storedWithin];
        break;
      case "tool.execution_start":
        this.tools.set(data.toolCallId, { name: data.toolName, command: data.arguments?.command ?? "" });
        break;
      case "tool.execution_complete":
        this.tools.delete(data.toolCallId);
        this.files.push(...(data.fileEdits ?? []).map(({ path }) => path));
        if (this.tools.size === 0) this.inOrder(() => this.afterStep());
        break;
      case "session.error":
        if (this.turn) this.turn.failure = data.message;
        return;
      case "abort":
        if (this.turn && !this.turn.cancelled) this.stopped(this.turn);
        break;
      case "assistant.idle":
        if (this.turn) this.turn.over = true;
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
        [this.compacting, this.cameToRest] = [false, true];
        if (this.turn && !this.turn.over) this.inOrder(() => this.deliver({ kind: "compacted" }));
        break;
      case "session.title_changed":
        this.inOrder(() => this.reportTitle());
        return;
      default:
        return;
    }
    this.look();
  }

  private begin(): Turn {
    [this.startingAt, this.promptAt] = [-Infinity, -Infinity];
    this.turn ??= { answer: "", over: false, entered: [], cancelled: false };
    this.turn.over = false;
    return this.turn;
  }

  private entered(id: string): void {
    if (this.given.has(id)) this.given.set(id, performance.now());
    this.begin().entered.push(id);
    this.confirmUntil = performance.now() + storedWithin;
    if (this.interrupt?.ids.includes(id)) [this.interrupt, this.step] = [undefined, new AbortController()];
  }

  /** Our command hook holds the prompt back meanwhile, so the mail joins its first model call. */
  private promptComes(): void {
    this.promptAt = performance.now();
    void this.connection.connect(); // a person is here, so a hub that was broken is worth another try
    this.inOrder(() => this.deliver({ kind: "turn-start" }));
  }

  private prompt(text: string): void {
    const taken = this.wakes ? this.history.take(text) : undefined; // with -p there is no keyboard
    this.inOrder(async () => {
      const entry = await taken;
      await this.report({ kind: "prompt", text: entry?.text ?? text, typed: (await entry?.typed) ?? false });
    });
  }

  /** After Esc, Copilot goes on with what is queued, and says no "idle" between. */
  private stopped({ entered }: Turn): void {
    [this.turn, this.cameToRest, this.talkPrompts.length] = [undefined, true, 0];
    this.tools.clear();
    this.inOrder(() => this.tellState({ kind: "rest", stopped: true, ids: entered }));
  }

  private async afterStep(): Promise<void> {
    const files = this.files.splice(0);
    if (this.turn && !this.turn.over && this.given.size === 0 && !this.hint.urgent) await this.deliver({ kind: "step", files });
    else await this.report({ kind: "check", files });
  }

  private async reportTitle(): Promise<void> {
    const { workspace } = await this.session.rpc.workspaces.getWorkspace();
    // Its own title is mostly the first prompt, which the engine has.
    if (workspace?.user_named) await this.report({ kind: "check", name: workspace.name });
  }

  /** Copilot does not tell an extension that it asks for a permission. */
  private async noteDialogs(): Promise<void> {
    const asked = this.tools.size > 0 ? (await this.session.rpc.permissions.pendingRequests()).items : [];
    const asking = [...this.tools].find(([id, { name }]) => questions.has(name) || asked.some(({ request }) => request.toolCallId === id));
    const asks = asking ? `${asking[1].name} ${asking[1].command}`.trim() : asked[0]?.request.kind;
    if (asks === undefined) this.dialogs.delete("tool");
    else this.dialogs.set("tool", asks);
  }

  /** Reports an event, and gives Copilot the mail that it brings. That starts a turn if none is running. */
  private async deliver(event: Event): Promise<Action> {
    this.deliveries.begun++;
    try {
      const action = await this.report({ ...event, queues: true });
      await this.putIn(action);
      return action;
    } finally {
      this.deliveries.ended++;
    }
  }

  private async putIn(action: Action): Promise<void> {
    const { mail } = action;
    for (const { id } of mail) this.given.set(id, undefined); // before any wait, in which it could be taken for dropped
    if (action.title) await this.session.rpc.name.setAuto({ summary: action.title }).catch(() => {});
    for (const one of mail) this.show(mailCard(one));
    if (mail.length > 0) {
      const label = `✉ mail from ${[...new Set(mail.map(({ from }) => from))].join(", ")}`;
      await this.send(mail.map(({ text }) => text).join("\n"), label);
    } else if (action.wake) {
      this.show(unreadLabel);
      await this.send(unreadNotice, unreadLabel);
    }
  }

  /** Only what the person asked for counts as a premium request. */
  private async send(prompt: string, displayPrompt: string, billable = false): Promise<void> {
    if (!this.turn || this.turn.over) [this.startingAt, this.turn, this.cameToRest] = [performance.now(), undefined, true];
    await this.session.rpc.send({ prompt, displayPrompt, source, mode: "immediate", billable });
  }

  private async sendTalkPrompts(): Promise<void> {
    if (this.talkPrompts.length > 0) await this.send(this.talkPrompts.splice(0).join("\n\n"), "panetalk: /talk", true);
  }

  private async midTurn(turn: Turn): Promise<void> {
    await this.sendTalkPrompts();
    if (this.hint.urgent) {
      this.hint.urgent = false; // the bridge tells again
      const action = await this.deliver({ kind: "mid-turn" });
      const ids = action.mail.flatMap(({ id, priority }) => (priority === "interrupt" && !turn.entered.includes(id) ? [id] : []));
      if (action.interrupt && this.wakes && ids.length > 0) this.interrupt ??= { ids };
    }
    if (this.interrupt && this.tools.size > 0 && this.dialogs.size === 0) await this.cut(turn, this.interrupt);
  }

  /** Copilot's own interrupt leaves a command running in the background, and blames the person. So it is kept for other tools. */
  private async cut(turn: Turn, interrupt: { cutAt?: number }): Promise<void> {
    this.step.abort();
    const { tasks } = await this.session.rpc.tasks.list();
    const shells = tasks.filter((task) => task.type === "shell" && task.status === "running" && task.executionMode === "sync");
    for (const { pid } of shells) if (pid) killGroup(pid);
    const others = [...this.tools.values()].some(({ name }) => name !== "bash" && !name.startsWith("talk_"));
    interrupt.cutAt ??= performance.now();
    if (!others || turn.cancelled || performance.now() - interrupt.cutAt < grace) return;
    turn.cancelled = true;
    await this.session.rpc.interruptMainTurn({ flushQueued: true });
  }

  private async endTurn(turn: Turn): Promise<void> {
    const { failure, answer, entered } = turn;
    // The file must show how the turn's mail has fared before anything is decided by it.
    const stored = await this.events.read();
    const written = entered.every((id) => (failure ? stored.has(id) : stored.get(id) !== "stored" && stored.has(id)));
    if (!written && performance.now() < this.confirmUntil) return;
    if (failure) await this.report({ kind: "failed", ids: entered, error: failure }).catch(() => {});
    else if (this.wakes && turn.over) await this.deliver({ kind: "turn-ending" }).catch(() => {});
    if (turn.over) await this.sendTalkPrompts();
    if (this.turn !== turn || !turn.over) return;
    [this.turn, this.cameToRest, this.interrupt, this.step] = [undefined, true, undefined, new AbortController()];
    await this.tellState({ kind: "rest", text: failure ? "" : answer });
  }

  private async wake(): Promise<void> {
    await this.sendTalkPrompts();
    const { begun } = this.deliveries;
    const isQuiet = () =>
      this.deliveries.begun === begun && this.deliveries.ended === begun &&
      !this.isWorking() && performance.now() - this.promptAt >= startsWithin;
    if (!(this.hint.urgent || this.cameToRest) || !isQuiet() || !(await this.isIdle())) return;
    const dropped = await this.missing();
    if (!isQuiet()) return;
    for (const id of dropped) this.given.delete(id);
    [this.hint.urgent, this.cameToRest] = [false, this.given.size > 0];
    await this.deliver({ kind: "can-wake", settled: true });
  }

  /** Mail leaves the queue before any event tells of its turn. Only isProcessing shows that, so it is asked before and after. */
  private async isIdle(): Promise<boolean> {
    const { metadata, queue } = this.session.rpc;
    // Background work may count as processing too, and must not hold up a wake while no mail is on its way.
    const mayHoldMail = async () => [...this.given.values()].includes(undefined) && (await metadata.isProcessing()).processing;
    if (await mayHoldMail()) return false;
    const { items, steeringMessages, withdrawableTurnMessageId } = await queue.pendingItems();
    if (items.length + steeringMessages.length > 0 || withdrawableTurnMessageId) return false;
    return !(await mayHoldMail());
  }

  /** The given mail that an idle Copilot's conversation lacks. Its file may be late, so Copilot itself is asked. */
  private async missing(): Promise<string[]> {
    const overdue = [...this.given].flatMap(([id, at]) => (at === undefined || performance.now() - at > storedWithin ? [id] : []));
    if (overdue.length === 0) return [];
    const held = new Set((await this.session.getEvents()).flatMap(mailIn));
    const stored = await this.events.read();
    const late = overdue.filter((id) => held.has(id) && !stored.has(id));
    for (const id of late) this.given.set(id, performance.now());
    return overdue.filter((id) => !late.includes(id));
  }
}

/** Copilot offers dialogs even where nobody can answer. Its arguments alone would not do, since a prompt may spell a flag. */
function isHeadless({ capabilities }: Session): boolean {
  if (capabilities.ui?.canvases) return false;
  const { stdout } = spawnSync("ps", ["-ww", "-o", "args=", "-p", String(process.ppid)], { encoding: "utf8" });
  return /\s(-[a-z]?p|--prompt|--acp|--headless)[\s=]/.test(stdout);
}

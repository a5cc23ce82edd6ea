// The session on the screen, as an agent of the hub: reports OpenCode's events, and injects the mail that the engine returns.
//
// Mail is stored as a message of its own, at a step's end or before a turn. OpenCode runs each model call in the mode of
// the newest user message, whoever stored it. So every message of ours carries a mode, and they are stored one at a time.

import { Agent } from "../../bridge/client/agent.ts";
import type { Action, Event, Mail, Status } from "../../bridge/client/protocol.ts";
import { unreadLabel, unreadWakePrompt, cancelReason } from "../../bridge/client/text.ts";
import type { Event as HarnessEvent, Message, MessageInfo, Mode, Part, ToolCall, ToolResult } from "./api.ts";
import type { ScreenClient } from "./channel.ts";
import { isCompleteAnswer, modelPart, userPart, mailIn, mailParts, modeOf, type Session } from "./session.ts";

/** A stored prompt starts its turn within this time, unless it was stored with noReply. */
const promptStartTimeout = 3000;
/** After an error OpenCode says "idle" first, and records how the call ended within this time. */
const callEndTimeout = 3000;
/** OpenCode's built-in read-only agent. */
const planAgent = "plan";

/** The state of the running turn. */
interface Turn {
  answer: string;
  stopped: boolean;
  failure?: string;
  /** The unread mail in its latest model call, and when that call began. */
  mailInLastCall: string[];
  calledAt: number;
  callOpen: boolean;
  /** Mail that a compaction removed, and that is added back to this turn's model calls. */
  restored: Mail[];
  compacting: boolean;
  /** Whether we have ended it for an interrupt. */
  cancelled: boolean;
  tools: Set<string>;
}

function newTurn(): Turn {
  return {
    answer: "", stopped: false, mailInLastCall: [], calledAt: 0, callOpen: false, restored: [],
    compacting: false, cancelled: false, tools: new Set(),
  };
}

export class SessionAgent extends Agent {
  readonly harness = "opencode";
  readonly session: Session;
  private readonly screen: ScreenClient;
  private turn: Turn | undefined;
  private busy: boolean;
  /** The turns that we have asked for, and that have not ended. */
  private runs = 0;
  private promptAt = -Infinity;
  private idleAt = -Infinity;
  /** The mode of a pending prompt or wake. If undefined, the newest stored message's mode applies. */
  private mode: Mode | undefined;
  private storing: Promise<unknown> = Promise.resolve();
  /** The prompts that have not been in a model call yet, by message id. */
  private readonly prompts = new Map<string, { text: string; typed: boolean }>();
  /** Mail that is waiting until it can be stored. */
  private readonly held = new Map<string, Mail>();
  private interrupt = false;
  private readonly read = new Set<string>();
  private summarized: string[] = [];
  private summaryIsNext = false;
  private readonly notes: string[] = [];

  constructor(session: Session, can: string[], screen: ScreenClient, busy: boolean) {
    super({ conversation: session.info.id, cwd: session.info.directory, can });
    this.session = session;
    this.screen = screen;
    this.busy = busy;
    if (busy) this.turn = newTurn();
  }

  override async start(): Promise<void> {
    await super.start();
    this.report({ kind: "update", title: this.session.title() }).catch(() => {});
  }

  async find(ids: string[]): Promise<Record<string, Status>> {
    const known = (id: string): Status | undefined => {
      if (this.read.has(id)) return "read";
      return this.held.has(id) ? "pending" : this.summarized.includes(id) ? "summarized" : undefined;
    };
    const inMemory = ids.map(known);
    const others = ids.filter((_, i) => !inMemory[i]);
    const stored = others.length > 0 ? await this.session.find(others) : {};
    return Object.fromEntries(ids.map((id, i) => [id, inMemory[i] ?? stored[id] ?? "pending"]));
  }

  /** Called before a prompt is stored. Whether it was typed is checked now, and reported once it is in a model call. */
  async onPrompt(message: MessageInfo, text: string, fromKeyboard: boolean): Promise<void> {
    const first = !this.isWorking();
    [this.mode, this.promptAt] = [modeOf(message), performance.now()];
    const prompt = { text, typed: false };
    this.prompts.set(message.id, prompt);
    if (fromKeyboard) void this.connection.connect(); // a person is present, so retry a failed connection
    const prepare = async () => {
      prompt.typed = fromKeyboard && (await this.connection.call("typed", { text }));
      if (first) await this.fetchMail({ kind: "turn-start" });
    };
    await this.connection.waitWithTimeout(prepare());
    await this.store(first).catch(() => {});
    [message.time.created, this.promptAt] = [Date.now(), performance.now()]; // so that it sorts after all that we stored
  }

  onCompacting(): void {
    this.summaryIsNext = true;
    (this.turn ??= newTurn()).compacting = true;
  }

  /** These messages are about to go to the model. */
  async beforeCall(messages: Message[]): Promise<void> {
    const turn = (this.turn ??= newTurn());
    [turn.compacting, turn.mailInLastCall, turn.answer, this.summaryIsNext] = [this.summaryIsNext, [], "", false];
    if (turn.compacting) return;
    turn.stopped = false; // a refusal with a reason lets the turn go on
    const newest = messages.findLast(({ info }) => info.role === "user");
    const promptsInCall = [...this.prompts].filter(([id]) => messages.some(({ info }) => info.id >= id));
    if (promptsInCall.length === this.prompts.size) this.mode = undefined;
    for (const [id, prompt] of promptsInCall) {
      this.prompts.delete(id);
      await this.connection.waitWithTimeout(this.report({ kind: "prompt", ...prompt }));
    }
    const present = new Set(messages.flatMap(mailIn));
    const inCall = (id: string) => present.has(id) || turn.restored.some((mail) => mail.id === id);
    const unread = this.inFlight.filter((id) => !this.read.has(id) && !this.held.has(id));
    const hasSummary = messages.some(({ info }) => info.role === "assistant" && info.summary);
    this.summarized = hasSummary ? unread.filter((id) => !inCall(id)) : [];
    if (this.summarized.length > 0) {
      await this.connection.waitWithTimeout(this.report({ kind: "compacted" }).then(({ mail }) => turn.restored.push(...mail)));
    }
    newest?.parts.push(...turn.restored.filter(({ id }) => !present.has(id)).map(({ id, text }) => modelPart(text, [id])));
    [turn.mailInLastCall, turn.calledAt, turn.callOpen, this.summarized] = [unread.filter(inCall), Date.now(), true, []];
  }

  recordAnswer(text: string): void {
    if (this.turn && !this.turn.compacting) this.turn.answer += text;
  }

  beforeTool({ callID }: ToolCall): void {
    this.markRead();
    if (this.interrupt) throw new Error(`Not run: ${cancelReason}`);
    this.turn?.tools.add(callID);
  }

  /** OpenCode waits for this before it ends the step, so the mail is in the next model call. */
  async afterTool({ tool, callID, args }: ToolCall, result: ToolResult | undefined): Promise<void> {
    const { turn } = this;
    turn?.tools.delete(callID);
    if (turn?.cancelled && result?.output) {
      result.output = result.output.replace("User aborted the command", `Cancelled: ${cancelReason}`);
    }
    const patched = tool === "apply_patch" ? result?.metadata?.files?.map((file) => file.movePath ?? file.filePath) : undefined;
    const files = ["write", "edit"].includes(tool) && typeof args?.filePath === "string" ? [args.filePath] : patched;
    await this.step(files);
  }

  /** Handles an event of this session, or a subagent's dialog. */
  onEvent({ type, properties }: HarnessEvent): void {
    switch (type) {
      case "session.status":
        this.setBusy(properties.status.type !== "idle");
        break;
      case "session.updated":
        void this.onTitleChanged(properties.info.title).catch(() => {});
        this.session.info = properties.info;
        return;
      case "message.updated":
        this.afterCall(properties.info);
        return;
      case "message.part.updated":
        if (properties.part.state?.status !== "error") return;
        this.turn?.tools.delete(properties.part.callID ?? "");
        void this.step(undefined); // no hook follows a tool that fails
        return;
      case "permission.asked":
        this.dialogs.set(properties.id, [properties.permission, ...properties.patterns].join(" "));
        break;
      case "question.asked":
        this.dialogs.set(properties.id, properties.questions.map(({ question }) => question).join(" "));
        break;
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        this.dialogs.delete(properties.requestID);
        if (this.turn && (type === "question.rejected" || properties.reply === "reject")) this.turn.stopped = true;
        break;
      default:
        return;
    }
    this.poll();
  }

  protected isWorking(): boolean {
    return this.isRunning() || this.turn !== undefined;
  }

  protected async processPending(): Promise<void> {
    if (this.isRunning()) return this.handleMidTurn();
    if (this.turn && this.runningCommands === 0) await this.endTurn(this.turn);
    if (this.runningCommands > 0) return undefined;
    await this.reportState();
    return this.wake();
  }

  /** Storing a message during a model call would cost another call, so the text is stored at the end of the step. */
  protected display(text: string): void {
    if (!this.canWake) return;
    if (this.isRunning() || this.session.info.revert) void this.screen.call("toast", text);
    this.notes.push(text);
    this.poll();
  }

  protected async select(title: string, options: string[], signal: AbortSignal, expected: boolean): Promise<number> {
    const dismiss = () => void this.screen.call("dismiss");
    signal.addEventListener("abort", dismiss);
    const choice = signal.aborted ? undefined : await this.screen.call("select", title, options, expected);
    signal.removeEventListener("abort", dismiss);
    return choice ?? -1;
  }

  private isRunning(): boolean {
    return this.busy || this.runs > 0 || performance.now() - this.promptAt < promptStartTimeout;
  }

  private setBusy(busy: boolean): void {
    this.busy = busy;
    if (busy) {
      [this.turn, this.promptAt] = [this.turn ?? newTurn(), -Infinity];
      return;
    }
    this.idleAt = performance.now();
    for (const id of this.dialogs.keys()) if (id !== "panetalk") this.dialogs.delete(id);
  }

  /** Unlike hooks, events arrive late, so this one may be about the call before the latest. */
  private afterCall(message: MessageInfo): void {
    const { turn } = this;
    if (!turn || (message.time.completed ?? 0) <= turn.calledAt) return;
    const { error } = message;
    turn.callOpen = false;
    turn.stopped = error?.name === "MessageAbortedError" ? !turn.cancelled : turn.stopped;
    turn.failure = error && error.name !== "MessageAbortedError" ? (error.data?.message ?? error.name) : undefined;
    if (isCompleteAnswer(message)) this.markRead();
    this.poll();
  }

  private markRead(): void {
    const mailInLastCall = this.turn?.mailInLastCall.splice(0) ?? [];
    for (const id of mailInLastCall) this.read.add(id);
    if (mailInLastCall.length > 0) this.updateReceipts().catch(() => {});
  }

  private async onTitleChanged(title: string): Promise<void> {
    if (title === this.session.info.title) return;
    const named = await this.screen.call("typed", title, "title");
    await this.report(named ? { kind: "update", name: title } : { kind: "update", title: this.session.title() });
  }

  /** Reports an event and holds the resulting mail, since OpenCode may have moved on by the time it arrives. */
  private async fetchMail(event: Event): Promise<Action> {
    const action = await this.report(event);
    for (const mail of action.mail) this.held.set(mail.id, mail);
    // Otherwise OpenCode would make a title from the mail's text, which is private.
    if (action.title && !this.session.title()) await this.session.setTitle(action.title).catch(() => {});
    return action;
  }

  /** Stores the notes for the person and, with includeModelParts, the held mail and /talk prompts. */
  private store(includeModelParts: boolean): Promise<void> {
    const work = async () => {
      const mail = includeModelParts ? [...this.held.values()] : [];
      const prompts = includeModelParts ? this.talkPrompts.splice(0) : [];
      const parts = [...this.notes.splice(0).map(userPart), ...mail.flatMap(mailParts), ...prompts.map((text) => modelPart(text))];
      if (parts.length === 0) return;
      try {
        await this.session.add(parts, this.mode ?? (await this.session.lastMode()) ?? (await this.wakeMode()));
      } finally {
        for (const { id } of mail) this.held.delete(id); // the engine requeues what was not stored
        this.interrupt &&= this.held.size > 0;
      }
      if (mail.length > 0) this.updateReceipts().catch(() => {});
    };
    const stored = this.storing.then(work);
    this.storing = stored.catch(() => {});
    return stored;
  }

  private async step(files: string[] | undefined): Promise<void> {
    const continues = () => this.busy && this.turn !== undefined && !this.turn.cancelled && !this.turn.stopped && this.turn.tools.size === 0;
    await this.connection.waitWithTimeout(continues() ? this.fetchMail({ kind: "tools-finished", files }) : this.report({ kind: "update", files }));
    if (continues()) await this.store(true).catch(() => {});
  }

  /** Aborts the turn for an interrupt, if a tool is running. The turn resumes once the mail is stored. */
  private async handleMidTurn(): Promise<void> {
    await this.reportState();
    const { turn } = this;
    if (!turn || !this.canWake || this.dialogs.size > 0) return;
    if (this.mailboxStatus.urgent) {
      this.mailboxStatus.urgent = false; // the bridge will set it again
      const action = await this.fetchMail({ kind: "mid-turn" });
      this.interrupt ||= action.interrupt && this.held.size > 0;
    }
    if (!this.interrupt || turn.cancelled || turn.tools.size === 0 || this.dialogs.size > 0) return;
    turn.cancelled = true;
    await this.session.abort();
  }

  private async endTurn(turn: Turn): Promise<void> {
    if (turn.callOpen && performance.now() - this.idleAt < callEndTimeout) return;
    const { failure, stopped, mailInLastCall } = turn;
    if (failure) await this.report({ kind: "failed", ids: mailInLastCall, error: failure }).catch(() => {});
    if (this.canWake && !failure && !stopped) {
      if (this.held.size === 0) await this.fetchMail({ kind: "turn-ending" }).catch(() => {});
      if (this.held.size + this.talkPrompts.length > 0 || turn.cancelled) await this.startTurn();
    }
    if (this.isRunning() || this.turn !== turn) return;
    [this.turn, this.becameIdle, this.talkPrompts.length] = [undefined, true, 0];
    await this.reportState({ kind: "turn-ended", text: failure || stopped ? "" : turn.answer, stopped, ids: stopped ? mailInLastCall : undefined });
  }

  private async wake(): Promise<void> {
    // After /undo, any message would throw away what /redo brings back.
    const isIdle = () => !this.isWorking() && this.dialogs.size === 0 && (!this.session.info.revert || this.talkPrompts.length > 0);
    const { storing } = this;
    await storing; // mail that is being stored is still held, and must not be refused
    if (!isIdle() || !this.canWake || storing !== this.storing) return;
    if (this.mailboxStatus.urgent || this.becameIdle || this.held.size + this.talkPrompts.length > 0) {
      const refused = [...this.held.keys()];
      this.held.clear();
      [this.mailboxStatus.urgent, this.becameIdle, this.interrupt] = [false, false, false];
      const action = await this.fetchMail({ kind: "can-wake", no_mail_in_transit: true, refused }).catch(() => undefined);
      if (action?.wake === true || this.talkPrompts.length > 0) await this.startTurn();
    }
    if (isIdle()) await this.store(false);
  }

  /** Starts a turn, unless the person has just started one. In that case its next step takes the held mail. */
  private async startTurn(): Promise<void> {
    const mode = await this.wakeMode();
    if (this.isRunning()) return;
    const wakeParts: Part[] = this.held.size + this.talkPrompts.length > 0 ? [] : [modelPart(unreadWakePrompt), userPart(unreadLabel)];
    [this.mode, this.turn] = [mode, newTurn()];
    this.runs++;
    void this.store(true)
      .then(() => this.session.add(wakeParts, this.mode ?? mode, true))
      .catch(() => {})
      .finally(() => {
        this.runs--;
        this.poll();
      });
  }

  /** The mode that the person's next prompt would have, except that only a prompt of theirs ends Plan mode. */
  private async wakeMode(): Promise<Mode> {
    const [view, last, agents] = await Promise.all([this.screen.call("view"), this.session.lastMode(), this.session.agents()]);
    const shown = agents.find((name) => name.toLowerCase() === view?.agent?.toLowerCase());
    const agent = last?.agent === planAgent ? planAgent : (shown ?? (agents.includes(planAgent) ? planAgent : (last?.agent ?? planAgent)));
    return { agent, model: view?.model ?? last?.model };
  }
}

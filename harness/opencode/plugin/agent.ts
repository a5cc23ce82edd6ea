// The session that is shown, as an agent of the hub: reports OpenCode's events, and puts in the mail that the engine gives.
//
// Mail is stored as a message of its own, at a step's end or before a turn. OpenCode runs each model call in the mode of
// the newest user message, whoever stored it. So every message of ours carries a mode, and they are stored one at a time.

import { Agent } from "../../bridge/client/agent.ts";
import type { Action, Event, Mail, Status } from "../../bridge/client/protocol.ts";
import { unreadLabel, unreadNotice, whyCancelled } from "../../bridge/client/text.ts";
import type { Event as HarnessEvent, Message, MessageInfo, Mode, Part, ToolCall, ToolResult } from "./api.ts";
import type { Remote } from "./channel.ts";
import { completes, forModel, forPerson, mailIn, mailParts, modeOf, type Session } from "./session.ts";

/** A stored prompt starts its turn within this time, unless it was to have no reply. */
const promptStartsWithin = 3000;
/** After an error OpenCode says "idle" first, and records how the call ended within this time. */
const callEndsWithin = 3000;
/** OpenCode's own agent that edits nothing. */
const plan = "plan";

/** What is known of the turn that is under way. */
interface Turn {
  answer: string;
  stopped: boolean;
  failure?: string;
  /** The unread mail in its latest model call, and when that call began. */
  carried: string[];
  calledAt: number;
  callOpen: boolean;
  /** Mail that a summary left out, and that its calls are given again. */
  restored: Mail[];
  compacting: boolean;
  /** Whether we have ended it for an interrupt. */
  cancelled: boolean;
  tools: Set<string>;
}

function newTurn(): Turn {
  return {
    answer: "", stopped: false, carried: [], calledAt: 0, callOpen: false, restored: [],
    compacting: false, cancelled: false, tools: new Set(),
  };
}

export class SessionAgent extends Agent {
  readonly harness = "opencode";
  readonly session: Session;
  private readonly screen: Remote;
  private turn: Turn | undefined;
  private busy: boolean;
  /** The turns that we have asked for, and that have not ended. */
  private runs = 0;
  private promptAt = -Infinity;
  private idleAt = -Infinity;
  /** That of a prompt or a wake that is on its way. Otherwise the newest stored message has it. */
  private mode: Mode | undefined;
  private storing: Promise<unknown> = Promise.resolve();
  /** The prompts that no model call has held yet, by their message's id. */
  private readonly prompts = new Map<string, { text: string; typed: boolean }>();
  /** Mail that waits for the moment at which it can be stored. */
  private readonly held = new Map<string, Mail>();
  private interrupt = false;
  private readonly read = new Set<string>();
  private summarized: string[] = [];
  private summaryIsNext = false;
  private readonly notes: string[] = [];

  constructor(session: Session, can: string[], screen: Remote, busy: boolean) {
    super({ conversation: session.info.id, cwd: session.info.directory, can });
    this.session = session;
    this.screen = screen;
    this.busy = busy;
    if (busy) this.turn = newTurn();
  }

  override async start(): Promise<void> {
    await super.start();
    this.report({ kind: "check", title: this.session.title() }).catch(() => {});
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

  /** A prompt is about to be stored. It is judged now, and counts once a model call holds it. */
  async prompt(message: MessageInfo, text: string, keys: boolean): Promise<void> {
    const first = !this.isWorking();
    [this.mode, this.promptAt] = [modeOf(message), performance.now()];
    const prompt = { text, typed: false };
    this.prompts.set(message.id, prompt);
    if (keys) void this.connection.connect(); // a person is here, so a hub that was broken is worth another try
    const prepare = async () => {
      prompt.typed = keys && (await this.connection.call("typed", { text }));
      if (first) await this.fetch({ kind: "turn-start" });
    };
    await this.connection.briefly(prepare());
    await this.store(first).catch(() => {});
    [message.time.created, this.promptAt] = [Date.now(), performance.now()]; // it is the newest, after all that we have stored
  }

  compacting(): void {
    this.summaryIsNext = true;
    (this.turn ??= newTurn()).compacting = true;
  }

  /** These messages are about to go to the model. */
  async beforeCall(messages: Message[]): Promise<void> {
    const turn = (this.turn ??= newTurn());
    [turn.compacting, turn.carried, turn.answer, this.summaryIsNext] = [this.summaryIsNext, [], "", false];
    if (turn.compacting) return;
    turn.stopped = false; // a refusal with a reason lets the turn go on
    const newest = messages.findLast(({ info }) => info.role === "user");
    const given = [...this.prompts].filter(([id]) => messages.some(({ info }) => info.id >= id));
    if (given.length === this.prompts.size) this.mode = undefined;
    for (const [id, prompt] of given) {
      this.prompts.delete(id);
      await this.connection.briefly(this.report({ kind: "prompt", ...prompt }));
    }
    const present = new Set(messages.flatMap(mailIn));
    const inCall = (id: string) => present.has(id) || turn.restored.some((mail) => mail.id === id);
    const unread = this.inFlight.filter((id) => !this.read.has(id) && !this.held.has(id));
    const hasSummary = messages.some(({ info }) => info.role === "assistant" && info.summary);
    this.summarized = hasSummary ? unread.filter((id) => !inCall(id)) : [];
    if (this.summarized.length > 0) {
      await this.connection.briefly(this.report({ kind: "compacted" }).then(({ mail }) => turn.restored.push(...mail)));
    }
    newest?.parts.push(...turn.restored.filter(({ id }) => !present.has(id)).map(({ id, text }) => forModel(text, [id])));
    [turn.carried, turn.calledAt, turn.callOpen, this.summarized] = [unread.filter(inCall), Date.now(), true, []];
  }

  said(text: string): void {
    if (this.turn && !this.turn.compacting) this.turn.answer += text;
  }

  beforeTool({ callID }: ToolCall): void {
    this.answered();
    if (this.interrupt) throw new Error(`Not run: ${whyCancelled}`);
    this.turn?.tools.add(callID);
  }

  /** The step that this ends waits for it, so the mail is in the next model call. */
  async afterTool({ tool, callID, args }: ToolCall, result: ToolResult | undefined): Promise<void> {
    const { turn } = this;
    turn?.tools.delete(callID);
    if (turn?.cancelled && result?.output) {
      result.output = result.output.replace("User aborted the command", `Cancelled: ${whyCancelled}`);
    }
    const patched = tool === "apply_patch" ? result?.metadata?.files?.map((file) => file.movePath ?? file.filePath) : undefined;
    const files = ["write", "edit"].includes(tool) && typeof args?.filePath === "string" ? [args.filePath] : patched;
    await this.step(files);
  }

  /** Sees an event of the session's own, or a subagent's dialog. */
  event({ type, properties }: HarnessEvent): void {
    switch (type) {
      case "session.status":
        this.setBusy(properties.status.type !== "idle");
        break;
      case "session.updated":
        void this.retitled(properties.info.title).catch(() => {});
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
    this.look();
  }

  protected isWorking(): boolean {
    return this.isRunning() || this.turn !== undefined;
  }

  protected async attend(): Promise<void> {
    if (this.isRunning()) return this.midTurn();
    if (this.turn && this.commands === 0) await this.endTurn(this.turn);
    if (this.commands > 0) return undefined;
    await this.tellState();
    return this.wake();
  }

  /** A message that is stored during a model call would cost another call, so a note waits for the step's end. */
  protected display(text: string): void {
    if (!this.wakes) return;
    if (this.isRunning() || this.session.info.revert) void this.screen.call("toast", text);
    this.notes.push(text);
    this.look();
  }

  protected async select(title: string, options: string[], signal: AbortSignal, expected: boolean): Promise<number> {
    const dismiss = () => void this.screen.call("dismiss");
    signal.addEventListener("abort", dismiss);
    const choice = signal.aborted ? undefined : await this.screen.call("select", title, options, expected);
    signal.removeEventListener("abort", dismiss);
    return choice ?? -1;
  }

  private isRunning(): boolean {
    return this.busy || this.runs > 0 || performance.now() - this.promptAt < promptStartsWithin;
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

  /** Events come late, and hooks do not. So this may be about the call before the latest. */
  private afterCall(message: MessageInfo): void {
    const { turn } = this;
    if (!turn || (message.time.completed ?? 0) <= turn.calledAt) return;
    const { error } = message;
    turn.callOpen = false;
    turn.stopped = error?.name === "MessageAbortedError" ? !turn.cancelled : turn.stopped;
    turn.failure = error && error.name !== "MessageAbortedError" ? (error.data?.message ?? error.name) : undefined;
    if (completes(message)) this.answered();
    this.look();
  }

  private answered(): void {
    const carried = this.turn?.carried.splice(0) ?? [];
    for (const id of carried) this.read.add(id);
    if (carried.length > 0) this.confirm().catch(() => {});
  }

  private async retitled(title: string): Promise<void> {
    if (title === this.session.info.title) return;
    const named = await this.screen.call("typed", title, "title");
    await this.report(named ? { kind: "check", name: title } : { kind: "check", title: this.session.title() });
  }

  /** Holds the mail that an event brings, since OpenCode may have moved on by the time it comes. */
  private async fetch(event: Event): Promise<Action> {
    const action = await this.report(event);
    for (const mail of action.mail) this.held.set(mail.id, mail);
    // Else OpenCode would make a title of the mail's words, which are private.
    if (action.title && !this.session.title()) await this.session.setTitle(action.title).catch(() => {});
    return action;
  }

  /** Stores the notes, and with them all that waits for the model. */
  private store(forTheModel: boolean): Promise<void> {
    const work = async () => {
      const mail = forTheModel ? [...this.held.values()] : [];
      const prompts = forTheModel ? this.talkPrompts.splice(0) : [];
      const parts = [...this.notes.splice(0).map(forPerson), ...mail.flatMap(mailParts), ...prompts.map((text) => forModel(text))];
      if (parts.length === 0) return;
      try {
        await this.session.add(parts, this.mode ?? (await this.session.lastMode()) ?? (await this.wakeMode()));
      } finally {
        for (const { id } of mail) this.held.delete(id); // the engine puts back what was not stored
        this.interrupt &&= this.held.size > 0;
      }
      if (mail.length > 0) this.confirm().catch(() => {});
    };
    const stored = this.storing.then(work);
    this.storing = stored.catch(() => {});
    return stored;
  }

  private async step(files: string[] | undefined): Promise<void> {
    const goesOn = () => this.busy && this.turn !== undefined && !this.turn.cancelled && !this.turn.stopped && this.turn.tools.size === 0;
    await this.connection.briefly(goesOn() ? this.fetch({ kind: "step", files }) : this.report({ kind: "check", files }));
    if (goesOn()) await this.store(true).catch(() => {});
  }

  /** Ends the turn for an interrupt, if a tool is running. It goes on when the mail is stored. */
  private async midTurn(): Promise<void> {
    await this.tellState();
    const { turn } = this;
    if (!turn || !this.wakes || this.dialogs.size > 0) return;
    if (this.hint.urgent) {
      this.hint.urgent = false; // the bridge tells again
      const action = await this.fetch({ kind: "mid-turn" });
      this.interrupt ||= action.interrupt && this.held.size > 0;
    }
    if (!this.interrupt || turn.cancelled || turn.tools.size === 0 || this.dialogs.size > 0) return;
    turn.cancelled = true;
    await this.session.abort();
  }

  private async endTurn(turn: Turn): Promise<void> {
    if (turn.callOpen && performance.now() - this.idleAt < callEndsWithin) return;
    const { failure, stopped, carried } = turn;
    if (failure) await this.report({ kind: "failed", ids: carried, error: failure }).catch(() => {});
    if (this.wakes && !failure && !stopped) {
      if (this.held.size === 0) await this.fetch({ kind: "turn-ending" }).catch(() => {});
      if (this.held.size + this.talkPrompts.length > 0 || turn.cancelled) await this.run();
    }
    if (this.isRunning() || this.turn !== turn) return;
    [this.turn, this.cameToRest, this.talkPrompts.length] = [undefined, true, 0];
    await this.tellState({ kind: "rest", text: failure || stopped ? "" : turn.answer, stopped, ids: stopped ? carried : undefined });
  }

  private async wake(): Promise<void> {
    // After /undo, any message would throw away what /redo brings back.
    const atRest = () => !this.isWorking() && this.dialogs.size === 0 && (!this.session.info.revert || this.talkPrompts.length > 0);
    const { storing } = this;
    await storing; // mail that is being stored is still held, and must not be refused
    if (!atRest() || !this.wakes || storing !== this.storing) return;
    if (this.hint.urgent || this.cameToRest || this.held.size + this.talkPrompts.length > 0) {
      const refused = [...this.held.keys()];
      this.held.clear();
      [this.hint.urgent, this.cameToRest, this.interrupt] = [false, false, false];
      const action = await this.fetch({ kind: "can-wake", settled: true, refused }).catch(() => undefined);
      if (action?.wake === true || this.talkPrompts.length > 0) await this.run();
    }
    if (atRest()) await this.store(false);
  }

  /** Starts a turn, unless the person has just done so. Then its next step takes what is held. */
  private async run(): Promise<void> {
    const mode = await this.wakeMode();
    if (this.isRunning()) return;
    const cue: Part[] = this.held.size + this.talkPrompts.length > 0 ? [] : [forModel(unreadNotice), forPerson(unreadLabel)];
    [this.mode, this.turn] = [mode, newTurn()];
    this.runs++;
    void this.store(true)
      .then(() => this.session.add(cue, this.mode ?? mode, true))
      .catch(() => {})
      .finally(() => {
        this.runs--;
        this.look();
      });
  }

  /** The mode that the person's next prompt would have, except that only a prompt of theirs ends Plan mode. */
  private async wakeMode(): Promise<Mode> {
    const [view, last, agents] = await Promise.all([this.screen.call("view"), this.session.lastMode(), this.session.agents()]);
    const shown = agents.find((name) => name.toLowerCase() === view?.agent?.toLowerCase());
    const agent = last?.agent === plan ? plan : (shown ?? (agents.includes(plan) ? plan : (last?.agent ?? plan)));
    return { agent, model: view?.model ?? last?.model };
  }
}

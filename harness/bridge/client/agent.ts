// The base class for an open conversation that is an agent of the hub. Each plugin adds its harness's mail delivery, output and dialogs.

import { randomUUID } from "node:crypto";
import { Bridge, type BridgeError } from "./bridge.ts";
import { Connection, type Plugin } from "./connection.ts";
import * as environment from "./environment.ts";
import {
  type Action, type Calls, type Event, type Handshake, type MailboxStatus, type Notice, type Outcome, type Receipt, type Status,
  type Variables, version,
} from "./protocol.ts";
import { formatCommand, failedOutcome, sanitize, formatReceipt, formatToolCall } from "./text.ts";

/** Polling is needed because harnesses have no event for some changes, such as the end of a compaction. */
const pollInterval = 250;

/** What each kind of session supports. Only a terminal can verify a human turn, and a wake would disrupt a run that prints one answer. */
export const abilities = {
  terminal: ["wake", "steer", "interrupt", "read", "turns"],
  service: ["wake", "steer", "interrupt", "read"],
  oneShot: ["steer", "read"],
};

/** Fetches only the handshake, for a harness that needs its tools before there is a conversation. It never throws. */
export async function fetchHandshake(harness: string): Promise<Handshake | undefined> {
  const bridge = new Bridge(process.env, { onNotice: () => {}, find: () => ({}) });
  const handshake = await bridge.call("hello", { version, harness }).catch(() => undefined);
  void bridge.close();
  return handshake;
}

export abstract class Agent implements Plugin {
  abstract readonly harness: string;
  protected readonly connection: Connection;
  protected readonly canWake: boolean;
  protected mailboxStatus: MailboxStatus = { waiting: false, urgent: false };
  /** The ids of mail that the engine has handed over and does not yet know to be read. */
  protected inFlight: string[] = [];
  /** Whether the engine still has to be told that the harness can be woken. */
  protected becameIdle = true;
  /** Prompts for the model that /talk has produced. The human turn must last until the model has handled them. */
  protected readonly talkPrompts: string[] = [];
  /** The question of each open dialog, whether the harness's or ours. */
  protected readonly dialogs = new Map<string, string>();
  /** How many /talk commands are running. Each may begin a turn, which a "turn-ended" report would end. */
  protected runningCommands = 0;
  /** Whether the engine still has to be told that the conversation was opened. */
  protected justOpened = true;
  /** Why the bridge is down, as last shown to the person. */
  protected lastError = "";
  private timer: NodeJS.Timeout | undefined;
  private polling: Promise<void> | undefined;
  private pollAgain = false;
  private dialogQueue: Promise<unknown> = Promise.resolve();
  private commandsShown: Promise<unknown> = Promise.resolve();
  private reportedState: string | undefined;

  constructor(conversation: Calls["attach"][0]) {
    this.connection = new Connection(conversation, this);
    this.canWake = conversation.can.includes("wake");
  }

  abstract find(ids: string[]): Record<string, Status> | Promise<Record<string, Status>>;
  /** Does any pending work. Calls never overlap. */
  protected abstract processPending(): Promise<void>;
  /** Whether the hub should be told that a turn is running. */
  protected abstract isWorking(): boolean;
  /** Shows a text to the person, and not to the model. */
  protected abstract display(text: string): void;
  /** Returns the index of the person's choice, or -1. expected is false for a dialog that the model causes. */
  protected abstract select(title: string, options: string[], signal: AbortSignal, expected: boolean): Promise<number>;

  async start(): Promise<void> {
    this.timer = setInterval(() => this.poll(), pollInterval).unref();
    await this.connection.waitWithTimeout(this.connection.connect());
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await this.connection.waitWithTimeout(Promise.resolve(this.polling).then(() => this.updateReceipts()));
    await this.connection.close();
  }

  /** Runs one of the model's tools. */
  async tool(name: string, args: unknown, signal: AbortSignal | undefined): Promise<Outcome> {
    // The idempotency key lets the connection repeat the call safely if the bridge dies during it.
    const call = { name, arguments: Object.assign({ key: randomUUID() }, args) };
    void this.connection.connect();
    const outcome = await this.connection
      .call("tool", call, { signal, choose: (...question) => this.choose(...question, false) })
      .catch(failedOutcome);
    this.inFlight.push(...outcome.mail.map((mail) => mail.id));
    if (!outcome.failed && "text" in call.arguments) this.showSent(name, String(call.arguments.text), outcome);
    return outcome;
  }

  /** Runs /talk. */
  async command(text: string, typed: boolean): Promise<void> {
    const run = async () => {
      await this.connection.waitWithTimeout(Promise.resolve(this.polling));
      void this.connection.connect();
      const choose = (title: string, options: string[], signal: AbortSignal) => this.choose(title, options, signal, true);
      const outcome = await this.connection.call("command", { text, typed }, { choose }).catch(failedOutcome);
      this.showCommand(`/talk ${text}`.trim(), outcome);
      if (outcome.prompt) this.talkPrompts.push(outcome.prompt);
    };
    this.runningCommands++;
    const done = run().finally(() => this.runningCommands--);
    this.commandsShown = Promise.allSettled([this.commandsShown, done]).then(() => undefined);
    await done;
    this.poll();
  }

  env(): NodeJS.ProcessEnv {
    return process.env;
  }

  onHandshake(handshake: Handshake): void {
    environment.set(handshake.env);
    [this.mailboxStatus, this.reportedState] = [{ waiting: false, urgent: false }, undefined];
  }

  async onAttached(variables: Variables, bridge: Bridge): Promise<void> {
    environment.set(variables);
    const action = await bridge.call("report", { event: { kind: this.justOpened ? "started" : "update", no_mail_in_transit: true } });
    [this.inFlight, this.becameIdle, this.justOpened, this.lastError] = [action.in_flight ?? [], true, false, ""];
  }

  onNotice(notice: Notice): void {
    // A receipt can arrive before the result of /talk, and must not be shown above its message.
    if (notice.notice === "receipt") void this.commandsShown.then(() => this.showReceipt(notice.receipt)).catch(() => {});
    if (notice.notice === "warning") this.warn(`panetalk: ${notice.text}`);
    if (notice.notice === "hint") {
      this.mailboxStatus = notice.hint;
      this.poll();
    }
  }

  /** Warns that the bridge cannot start, unless the person uninstalled panetalk. A bridge that only died is restarted silently. */
  onDown({ code, message }: BridgeError): void {
    this.mailboxStatus = { waiting: false, urgent: false };
    if (code === "uninstalled") environment.restore();
    const error = code === "uninstalled" ? "" : message;
    if (error && error !== this.lastError) this.warn(`panetalk: ${error}`);
    this.lastError = error;
  }

  protected show(text: string): void {
    this.display(sanitize(text));
  }

  // A plugin that can draw more than plain text overrides these four.

  protected warn(text: string): void {
    this.show(text);
  }

  protected showCommand(line: string, outcome: Outcome): void {
    this.show(formatCommand(line, outcome));
  }

  protected showSent(tool: string, text: string, outcome: Outcome): void {
    this.show(formatToolCall(tool, text, outcome));
  }

  protected showReceipt(receipt: Receipt): void {
    this.show(formatReceipt(receipt));
  }

  /** Schedules processPending. It never throws, since an exception in a timer could crash the harness. */
  protected poll(): void {
    this.pollAgain = this.polling !== undefined;
    if (!this.timer || this.polling) return;
    this.polling = this.processPending().catch(() => {}).finally(() => {
      this.polling = undefined;
      if (this.pollAgain) this.poll();
    });
  }

  protected async report(event: Event): Promise<Action> {
    const action = await this.connection.call("report", { event });
    if (!["prompt", "working", "dialog"].includes(event.kind)) this.inFlight = action.in_flight ?? [];
    if (event.kind === "prompt" || event.kind === "tools-finished") this.reportedState = undefined; // each says that the agent is busy
    if (action.sent) this.show(action.sent);
    return action;
  }

  /** Makes the engine issue any receipts that are due. */
  protected async updateReceipts(): Promise<void> {
    if (this.inFlight.length > 0) await this.report({ kind: "update" });
  }

  /** Reports a change of state (working, in a dialog or idle), or how a turn ended. Returns whether the report succeeded. */
  protected async reportState(turnEnd?: Event): Promise<boolean> {
    const [asks] = this.dialogs.values();
    const working = this.isWorking() || this.talkPrompts.length > 0;
    const event: Event = turnEnd ?? (asks === undefined ? { kind: working ? "working" : "turn-ended" } : { kind: "dialog", asks });
    if (!turnEnd && event.kind === this.reportedState) return true;
    this.reportedState = event.kind;
    const action = await this.report(event).catch(() => undefined);
    const reported = action !== undefined && !action.problem;
    if (!reported) this.reportedState = undefined; // the next poll reports it again
    return reported;
  }

  /** Shows one dialog at a time. */
  private choose(title: string, options: string[], signal: AbortSignal, expected: boolean): Promise<number> {
    const ask = async () => {
      this.dialogs.set("panetalk", title);
      await this.reportState();
      const choice = await this.select(sanitize(title), options.map(sanitize), signal, expected).catch(() => -1);
      this.dialogs.delete("panetalk");
      await this.reportState(); // before the answer can begin a turn
      return choice;
    };
    const answer = this.dialogQueue.then(ask);
    this.dialogQueue = answer;
    return answer;
  }
}

/** Kills a command with its background jobs, and returns whether it was still running. */
export function killGroup(leader: number): boolean {
  try {
    return process.kill(-leader, "SIGKILL");
  } catch {
    return false;
  }
}

// One open conversation as an agent of the hub. A plugin extends it with what is due in its harness, and with how to show and to ask.

import { randomUUID } from "node:crypto";
import { Bridge, type Trouble } from "./bridge.ts";
import { Connection, type Plugin } from "./connection.ts";
import * as environment from "./environment.ts";
import {
  type Action, type Calls, type Event, type Greeting, type Hint, type Notice, type Outcome, type Receipt, type Status, type Variables,
  version,
} from "./protocol.ts";
import { commandCard, failure, sanitize, receiptLine, toolCard } from "./text.ts";

/** A harness has no event for some of what matters, such as the end of a compaction. */
const lookEvery = 250;

/** Only a terminal can prove a person, and a wake would spoil a run that is meant to print one answer. */
export const abilities = {
  terminal: ["wake", "steer", "interrupt", "read", "turns"],
  service: ["wake", "steer", "interrupt", "read"],
  oneAnswer: ["steer", "read"],
};

/** Asks for the greeting alone, for a harness that wants its tools before there is a conversation. It never fails. */
export async function greet(harness: string): Promise<Greeting | undefined> {
  const bridge = new Bridge(process.env, { notice: () => {}, find: () => ({}) });
  const greeting = await bridge.call("hello", { version, harness }).catch(() => undefined);
  void bridge.close();
  return greeting;
}

export abstract class Agent implements Plugin {
  abstract readonly harness: string;
  protected readonly connection: Connection;
  protected readonly wakes: boolean;
  protected hint: Hint = { waiting: false, urgent: false };
  /** The mail that is handed over, and that the engine does not know to be read. */
  protected inFlight: string[] = [];
  /** Whether the engine has yet to hear that the harness can be woken. */
  protected cameToRest = true;
  /** What the person's /talk has set the model to do. Their turn must last until it is done. */
  protected readonly talkPrompts: string[] = [];
  /** What the person is being asked, by the harness or by us. */
  protected readonly dialogs = new Map<string, string>();
  /** How many /talk commands are running. Each may begin a turn, which a report of rest would end. */
  protected commands = 0;
  /** Whether the engine has yet to hear that the conversation was opened. */
  protected opened = true;
  /** Why there is no bridge, as the person was last told. */
  protected trouble = "";
  private timer: NodeJS.Timeout | undefined;
  private looking: Promise<void> | undefined;
  private lookAgain = false;
  private asking: Promise<unknown> = Promise.resolve();
  private commandsShown: Promise<unknown> = Promise.resolve();
  private told: string | undefined;

  constructor(conversation: Calls["attach"][0]) {
    this.connection = new Connection(conversation, this);
    this.wakes = conversation.can.includes("wake");
  }

  abstract find(ids: string[]): Record<string, Status> | Promise<Record<string, Status>>;
  /** Does whatever is due. No two calls overlap. */
  protected abstract attend(): Promise<void>;
  /** Whether a turn is under way, as far as the hub is to know. */
  protected abstract isWorking(): boolean;
  /** Shows a text to the person, and not to the model. */
  protected abstract display(text: string): void;
  /** Gives the index of the person's choice, or -1. A dialog that the model causes is unexpected. */
  protected abstract select(title: string, options: string[], signal: AbortSignal, expected: boolean): Promise<number>;

  async start(): Promise<void> {
    this.timer = setInterval(() => this.look(), lookEvery).unref();
    await this.connection.briefly(this.connection.connect());
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await this.connection.briefly(Promise.resolve(this.looking).then(() => this.confirm()));
    await this.connection.close();
  }

  /** Runs one of the model's tools. */
  async tool(name: string, args: unknown, signal: AbortSignal | undefined): Promise<Outcome> {
    // The key makes it safe for the connection to repeat the call when a bridge dies under it.
    const call = { name, arguments: Object.assign({ key: randomUUID() }, args) };
    void this.connection.connect();
    const outcome = await this.connection
      .call("tool", call, { signal, choose: (...question) => this.choose(...question, false) })
      .catch(failure);
    this.inFlight.push(...outcome.mail.map((mail) => mail.id));
    if (!outcome.failed && "text" in call.arguments) this.showSent(name, String(call.arguments.text), outcome);
    return outcome;
  }

  /** Runs /talk. */
  async command(text: string, typed: boolean): Promise<void> {
    const run = async () => {
      await this.connection.briefly(Promise.resolve(this.looking));
      void this.connection.connect();
      const choose = (title: string, options: string[], signal: AbortSignal) => this.choose(title, options, signal, true);
      const outcome = await this.connection.call("command", { text, typed }, { choose }).catch(failure);
      this.showCommand(`/talk ${text}`.trim(), outcome);
      if (outcome.prompt) this.talkPrompts.push(outcome.prompt);
    };
    this.commands++;
    const done = run().finally(() => this.commands--);
    this.commandsShown = Promise.allSettled([this.commandsShown, done]).then(() => undefined);
    await done;
    this.look();
  }

  env(): NodeJS.ProcessEnv {
    return process.env;
  }

  greeted(greeting: Greeting): void {
    environment.set(greeting.env);
    [this.hint, this.told] = [{ waiting: false, urgent: false }, undefined];
  }

  async attached(variables: Variables, bridge: Bridge): Promise<void> {
    environment.set(variables);
    const action = await bridge.call("report", { event: { kind: this.opened ? "started" : "check", settled: true } });
    [this.inFlight, this.cameToRest, this.opened, this.trouble] = [action.in_flight ?? [], true, false, ""];
  }

  notice(notice: Notice): void {
    // A quick reader's receipt can overtake the answer to /talk, and must not be shown above its message.
    if (notice.notice === "receipt") void this.commandsShown.then(() => this.showReceipt(notice.receipt)).catch(() => {});
    if (notice.notice === "warning") this.warn(`panetalk: ${notice.text}`);
    if (notice.notice === "hint") {
      this.hint = notice.hint;
      this.look();
    }
  }

  /** A bridge that merely died is restarted without a word, and an uninstall was the person's own doing. */
  down({ code, message }: Trouble): void {
    this.hint = { waiting: false, urgent: false };
    if (code === "uninstalled") environment.restore();
    const trouble = code === "uninstalled" ? "" : message;
    if (trouble && trouble !== this.trouble) this.warn(`panetalk: ${trouble}`);
    this.trouble = trouble;
  }

  protected show(text: string): void {
    this.display(sanitize(text));
  }

  // A plugin that can draw more than plain text overrides these four.

  protected warn(text: string): void {
    this.show(text);
  }

  protected showCommand(line: string, outcome: Outcome): void {
    this.show(commandCard(line, outcome));
  }

  protected showSent(tool: string, text: string, outcome: Outcome): void {
    this.show(toolCard(tool, text, outcome));
  }

  protected showReceipt(receipt: Receipt): void {
    this.show(receiptLine(receipt));
  }

  /** Has attend run soon. It never throws, since a throw from a timer could end the harness. */
  protected look(): void {
    this.lookAgain = this.looking !== undefined;
    if (!this.timer || this.looking) return;
    this.looking = this.attend().catch(() => {}).finally(() => {
      this.looking = undefined;
      if (this.lookAgain) this.look();
    });
  }

  protected async report(event: Event): Promise<Action> {
    const action = await this.connection.call("report", { event });
    if (!["prompt", "working", "dialog"].includes(event.kind)) this.inFlight = action.in_flight ?? [];
    if (event.kind === "prompt" || event.kind === "step") this.told = undefined; // each says that the agent is busy
    if (action.sent) this.show(action.sent);
    return action;
  }

  /** Has the engine give the receipts that are due. */
  protected async confirm(): Promise<void> {
    if (this.inFlight.length > 0) await this.report({ kind: "check" });
  }

  /** Tells the engine of a change between working, a dialog and rest, or how a turn has ended. Gives whether it was heard. */
  protected async tellState(rested?: Event): Promise<boolean> {
    const [asks] = this.dialogs.values();
    const working = this.isWorking() || this.talkPrompts.length > 0;
    const event: Event = rested ?? (asks === undefined ? { kind: working ? "working" : "rest" } : { kind: "dialog", asks });
    if (!rested && event.kind === this.told) return true;
    this.told = event.kind;
    const action = await this.report(event).catch(() => undefined);
    const heard = action !== undefined && !action.problem;
    if (!heard) this.told = undefined; // the next look tells it again
    return heard;
  }

  /** Shows one dialog at a time. */
  private choose(title: string, options: string[], signal: AbortSignal, expected: boolean): Promise<number> {
    const ask = async () => {
      this.dialogs.set("panetalk", title);
      await this.tellState();
      const choice = await this.select(sanitize(title), options.map(sanitize), signal, expected).catch(() => -1);
      this.dialogs.delete("panetalk");
      await this.tellState(); // before the answer can begin a turn
      return choice;
    };
    const answer = this.asking.then(ask);
    this.asking = answer;
    return answer;
  }
}

/** Kills a command with its background jobs, and gives whether it was still running. */
export function killGroup(leader: number): boolean {
  try {
    return process.kill(-leader, "SIGKILL");
  } catch {
    return false;
  }
}

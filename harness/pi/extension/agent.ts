// One open conversation as an agent of the hub: makes the parts, and wires them together.

import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { Activity } from "./activity.ts";
import type { Bridge, Trouble } from "../../bridge/client/bridge.ts";
import * as environment from "../../bridge/client/environment.ts";
import { forBridge } from "./environment.ts";
import { Interrupts } from "./interrupts.ts";
import { Keyboard } from "./keyboard.ts";
import { Connection, type Plugin } from "../../bridge/client/connection.ts";
import { Delivery } from "./delivery.ts";
import { Prompts } from "./prompts.ts";
import type { Calls, Greeting, Notice, Status, Variables } from "../../bridge/client/protocol.ts";
import { Talk } from "./talk.ts";
import { sanitize } from "../../bridge/client/text.ts";
import { reportWork } from "./work.ts";

/** Pi has no event for some of what matters, such as the end of a compaction. */
const lookEvery = 250;

/** Only the terminal can prove a person, and a wake would spoil a run that is meant to print one answer. */
const abilities: Record<ExtensionContext["mode"], string[]> = {
  tui: ["wake", "steer", "interrupt", "read", "turns"],
  rpc: ["wake", "steer", "interrupt", "read"],
  json: ["steer", "read"],
  print: ["steer", "read"],
};

export class Agent implements Plugin {
  readonly harness = "pi";
  readonly env = forBridge;
  private readonly ctx: ExtensionContext;
  private readonly connection: Connection;
  private readonly delivery: Delivery;
  private readonly activity: Activity;
  private readonly interrupts: Interrupts;
  private readonly talk: Talk;
  private timer: NodeJS.Timeout | undefined;
  /** Whether the engine is yet to hear that the conversation was opened. A reload opens none. */
  private opened: boolean;
  private trouble = "";
  private status: string | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, reason: SessionStartEvent["reason"]) {
    this.ctx = ctx;
    this.opened = reason !== "reload";
    const connection = new Connection({ conversation: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, can: abilities[ctx.mode] }, this);
    const keyboard = new Keyboard(ctx);
    const activity = new Activity(pi, ctx, connection);
    const delivery = new Delivery(pi, ctx, connection, activity);
    const interrupts = new Interrupts(pi, delivery, new Prompts(pi, ctx, connection, keyboard));
    reportWork(pi, ctx, connection);
    this.connection = connection;
    this.delivery = delivery;
    this.activity = activity;
    this.interrupts = interrupts;
    this.talk = new Talk(pi, ctx, { connection, activity, keyboard, delivery, interrupts });
  }

  /** No wake comes before the timer's first look: one during start-up would make Pi drop a command-line prompt. */
  async start(): Promise<void> {
    await this.connection.briefly(this.connection.connect());
    this.timer = setInterval(() => this.look(), lookEvery).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await this.connection.briefly(Promise.all([this.delivery.confirm(), this.activity.report()]));
    await this.connection.close();
  }

  async command(text: string): Promise<void> {
    await this.talk.command(text);
    this.look();
  }

  complete(text: string): Promise<Calls["complete"][1]> {
    return this.connection.call("complete", { text }).catch(() => []);
  }

  greeted(greeting: Greeting): void {
    environment.set(greeting.env);
    this.delivery.hint = { waiting: false, urgent: false };
    this.activity.retell();
    this.talk.declare(greeting);
  }

  async attached(variables: Variables, bridge: Bridge): Promise<void> {
    environment.set(variables);
    const name = this.ctx.sessionManager.getSessionName() ?? "";
    this.delivery.attached(await bridge.call("report", { event: { kind: this.opened ? "started" : "check", settled: true, name } }));
    [this.opened, this.trouble] = [false, ""];
  }

  find(ids: string[]): Record<string, Status> {
    return this.delivery.find(ids);
  }

  notice(notice: Notice): void {
    if (notice.notice === "receipt") this.talk.receipt(notice.receipt);
    if (notice.notice === "warning") this.warn(notice.text);
    if (notice.notice === "hint") {
      this.delivery.hint = notice.hint;
      this.look();
    }
  }

  /** A bridge that merely died is restarted without a word, and an uninstall was the person's own doing. */
  down({ code, message }: Trouble): void {
    this.delivery.hint = { waiting: false, urgent: false };
    if (code === "uninstalled") environment.restore();
    const trouble = code === "uninstalled" ? "" : message;
    if (trouble && trouble !== this.trouble) this.warn(trouble);
    this.trouble = trouble;
  }

  private warn(text: string): void {
    this.ctx.ui.notify(`panetalk: ${sanitize(text)}`, "warning");
  }

  /** Does whatever is due. It never throws, since a throw from a timer ends Pi. */
  private look(): void {
    if (this.timer) this.attend().catch(() => {});
  }

  private async attend(): Promise<void> {
    this.activity.report().catch(() => {});
    this.delivery.confirm().catch(() => {});
    this.showStatus();
    await this.connection.briefly(this.delivery.midTurn());
    this.interrupts.cut();
    if (abilities[this.ctx.mode].includes("wake")) await this.delivery.wake();
  }

  private showStatus(): void {
    const { waiting, urgent } = this.delivery.hint;
    const waits = waiting && !(urgent && this.activity.atRest());
    const status = this.trouble ? "panetalk is off: /talk says why" : waits ? "✉ mail waits (/talk inbox lists it)" : undefined;
    if (status !== this.status) this.ctx.ui.setStatus("panetalk", status);
    this.status = status;
  }
}

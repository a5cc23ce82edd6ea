// One open conversation as an agent of the hub: makes the parts, and wires them together.

import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { Activity } from "./activity.ts";
import type { Bridge, Trouble } from "./bridge.ts";
import { Courier } from "./courier.ts";
import { Interrupts } from "./interrupts.ts";
import { Keyboard } from "./keyboard.ts";
import { Link, type Listener } from "./link.ts";
import { Mailroom } from "./mailroom.ts";
import { Prompts } from "./prompts.ts";
import { atLeast, type Calls, type Greeting, type News } from "./protocol.ts";
import { Talk } from "./talk.ts";
import { inert } from "./view.ts";

/** Pi has no event for some of what matters, such as the end of a compaction. */
const lookEvery = 250;

/** Only the terminal can prove a person, and a wake would spoil a run that is meant to print one answer. */
const abilities: Record<ExtensionContext["mode"], string[]> = {
  tui: ["wake", "steer", "interrupt", "read", "turns"],
  rpc: ["wake", "steer", "interrupt", "read"],
  json: ["steer", "read"],
  print: ["steer", "read"],
};

export class Agent implements Listener {
  private readonly ctx: ExtensionContext;
  private readonly link: Link;
  private readonly mailroom: Mailroom;
  private readonly activity: Activity;
  private readonly courier: Courier;
  private readonly interrupts: Interrupts;
  private readonly talk: Talk;
  private timer: NodeJS.Timeout | undefined;
  /** Mail that was left unread by a reload was left so by the person, and calls for no new wake. */
  private remind: boolean;
  private trouble = "";
  private status: string | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, reason: SessionStartEvent["reason"]) {
    this.ctx = ctx;
    this.remind = reason !== "reload";
    const link = new Link({ conversation: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, can: abilities[ctx.mode] }, this);
    const keyboard = new Keyboard(ctx);
    const mailroom = new Mailroom(pi, ctx, link);
    const activity = new Activity(pi, ctx, link);
    const interrupts = new Interrupts(pi, mailroom, new Prompts(pi, ctx, link, keyboard));
    this.link = link;
    this.mailroom = mailroom;
    this.activity = activity;
    this.interrupts = interrupts;
    this.courier = new Courier(pi, ctx, link, mailroom, activity);
    this.talk = new Talk(pi, ctx, { link, activity, keyboard, mailroom, interrupts });
  }

  /** No wake comes before the timer's first look: one during start-up would make Pi drop a command-line prompt. */
  async start(): Promise<void> {
    await this.link.briefly(this.link.connect());
    this.timer = setInterval(() => this.look(), lookEvery).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    this.mailroom.confirm();
    await this.link.briefly(this.activity.report());
    await this.link.close();
  }

  async command(text: string): Promise<void> {
    await this.talk.command(text);
    this.look();
  }

  complete(text: string): Promise<Calls["complete"][1]> {
    return this.link.call("complete", { text }).catch(() => []);
  }

  greeted(greeting: Greeting): void {
    this.courier.urgency = undefined;
    this.activity.retell();
    this.talk.declare(greeting);
  }

  async attached(bridge: Bridge): Promise<void> {
    const unread = this.mailroom.recover(await bridge.call("recover", {}));
    if (this.remind && unread.some((mail) => atLeast(mail.priority, "steering"))) this.courier.remind();
    [this.remind, this.trouble] = [true, ""];
  }

  news(news: News): void {
    if (news.event === "receipt") this.talk.receipt(news.receipt);
    if (news.event === "warning") this.warn(news.text);
    if (news.event === "mail") {
      this.courier.urgency = news.urgency;
      this.look();
    }
  }

  /** A bridge that merely died is restarted without a word, and an uninstall was the person's own doing. */
  down({ code, message }: Trouble): void {
    this.courier.urgency = undefined;
    const trouble = code === "uninstalled" ? "" : message;
    if (trouble && trouble !== this.trouble) this.warn(trouble);
    this.trouble = trouble;
  }

  private warn(text: string): void {
    this.ctx.ui.notify(`panetalk: ${inert(text)}`, "warning");
  }

  /** Does whatever is due. It never throws, since a throw from a timer ends Pi. */
  private look(): void {
    if (this.timer) this.attend().catch(() => {});
  }

  private async attend(): Promise<void> {
    this.activity.report().catch(() => {});
    this.mailroom.confirm();
    this.showStatus();
    await this.courier.fetchInterrupt();
    this.interrupts.cut();
    if (abilities[this.ctx.mode].includes("wake")) await this.courier.wake();
  }

  private showStatus(): void {
    const { urgency } = this.courier;
    const waits = urgency !== undefined && !(atLeast(urgency, "steering") && this.activity.atRest());
    const status = this.trouble ? "panetalk is off: /talk says why" : waits ? "✉ mail waits (/talk inbox lists it)" : undefined;
    if (status !== this.status) this.ctx.ui.setStatus("panetalk", status);
    this.status = status;
  }
}

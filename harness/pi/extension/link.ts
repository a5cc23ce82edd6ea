// Keeps one bridge attached for as long as the conversation is open, and keeps its troubles away from Pi.

import { setTimeout as sleep } from "node:timers/promises";
import { Bridge, Trouble, type Waiting } from "./bridge.ts";
import * as environment from "./environment.ts";
import { type Calls, type Greeting, type News, type Op, version } from "./protocol.ts";

/** Pi never waits longer than this for the hub. */
const patience = 3000;
const restartAfter = 100;
const longestRetry = 30_000;

export interface Listener {
  greeted(greeting: Greeting): void;
  /** A new bridge holds the conversation. It knows nothing of the last one. */
  attached(bridge: Bridge): Promise<void>;
  news(news: News): void;
  down(trouble: Trouble): void;
}

export class Link {
  private readonly conversation: Calls["attach"][0];
  private readonly listener: Listener;
  private bridge: Bridge | undefined;
  private ready: Promise<Bridge> = Promise.reject(new Trouble("gone", "panetalk has not started"));
  private down = true;
  private retry: NodeJS.Timeout | undefined;
  private retryAfter = restartAfter;
  private overdue = 0;
  private closed = false;

  constructor(conversation: Calls["attach"][0], listener: Listener) {
    this.conversation = conversation;
    this.listener = listener;
    this.ready.catch(() => {});
  }

  /** Starts a bridge now, unless one is running or starting. */
  connect(delay = 0): Promise<Bridge> {
    if (this.down && !this.closed) {
      clearTimeout(this.retry);
      this.down = false;
      this.ready = this.open(delay);
      this.ready.then((bridge) => this.restartWhenEnded(bridge), (error: unknown) => this.retryLater(error)).catch(() => {});
    }
    return this.ready;
  }

  /** Makes a call, and once more if the bridge ends under it. Only /talk is not safe to repeat. */
  async call<K extends Op>(op: K, args: Calls[K][0], waiting?: Waiting): Promise<Calls[K][1]> {
    const bridge = await this.ready;
    try {
      return await bridge.call(op, args, waiting);
    } catch (error) {
      if (!(error instanceof Trouble) || error.code !== "gone" || op === "command") throw error;
      await bridge.ended;
      return (await this.ready).call(op, args, waiting);
    }
  }

  /** Waits for work with the hub, but not for long, and never fails. The work goes on if it is late. */
  async briefly(work: Promise<unknown>): Promise<void> {
    const done = work.then(() => true, () => true);
    if (this.overdue > 0 || (await Promise.race([done, sleep(patience, false, { ref: false })]))) return;
    this.overdue++;
    void done.then(() => this.overdue--);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.retry);
    await this.bridge?.close();
  }

  private async open(delay: number): Promise<Bridge> {
    if (delay > 0) await sleep(delay);
    if (this.closed) throw new Trouble("gone", "the conversation is closed");
    const bridge = new Bridge(environment.forBridge(), (news) => this.closed || this.listener.news(news));
    this.bridge = bridge;
    try {
      const greeting = await bridge.call("hello", { version });
      environment.set(greeting.env);
      this.listener.greeted(greeting);
      environment.set(await bridge.call("attach", this.conversation));
      await this.listener.attached(bridge);
      return bridge;
    } catch (error) {
      await bridge.close();
      throw error;
    }
  }

  private restartWhenEnded(bridge: Bridge): void {
    this.retryAfter = restartAfter;
    void bridge.ended.then(() => {
      this.down = true;
      return void this.connect(restartAfter).catch(() => {});
    });
  }

  private retryLater(error: unknown): void {
    this.down = true;
    if (this.closed) return;
    this.retryAfter = Math.min(2 * this.retryAfter, longestRetry);
    this.retry = setTimeout(() => void this.connect(), this.retryAfter).unref();
    const trouble = error instanceof Trouble ? error : new Trouble("failed", String(error));
    if (trouble.code === "uninstalled") environment.restore();
    this.listener.down(trouble);
  }
}

// Keeps one bridge attached for as long as the conversation is open, and keeps its troubles away from the harness.

import { setTimeout as sleep } from "node:timers/promises";
import { Bridge, type Receiver, Trouble, type Waiting } from "./bridge.ts";
import { type Calls, type Greeting, type Op, type Variables, version } from "./protocol.ts";

/** The harness never waits longer than this for the hub. */
const timeout = 3000;
const restartAfter = 100;
const longestRetry = 30_000;

/** What a plugin gives its connection. */
export interface Plugin extends Receiver {
  harness: string;
  /** The bridge's environment. The greeting's PATH is made from it. */
  env(): NodeJS.ProcessEnv;
  /** The greeting's variables are for the model's shell. */
  greeted(greeting: Greeting): void;
  /**
   * A new bridge holds the conversation, and the variables are for the model's shell too. Other calls wait until this ends.
   * Report through it, with settled: "started" for a conversation that has just been opened, and else "check".
   */
  attached(variables: Variables, bridge: Bridge): Promise<void>;
  down(trouble: Trouble): void;
}

export class Connection {
  private readonly conversation: Calls["attach"][0];
  private readonly plugin: Plugin;
  private bridge: Bridge | undefined;
  private ready: Promise<Bridge> = Promise.reject(new Trouble("gone", "panetalk has not started"));
  private down = true;
  private retry: NodeJS.Timeout | undefined;
  private retryAfter = restartAfter;
  private overdue = 0;
  private closed = false;

  constructor(conversation: Calls["attach"][0], plugin: Plugin) {
    this.conversation = conversation;
    this.plugin = plugin;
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
    if (this.overdue > 0 || (await Promise.race([done, sleep(timeout, false, { ref: false })]))) return;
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
    const bridge = new Bridge(this.plugin.env(), {
      notice: (notice) => this.closed || this.plugin.notice(notice),
      find: (ids) => (this.closed ? {} : this.plugin.find(ids)),
    });
    this.bridge = bridge;
    try {
      this.plugin.greeted(await bridge.call("hello", { version, harness: this.plugin.harness }));
      await this.plugin.attached(await bridge.call("attach", this.conversation), bridge);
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
    this.plugin.down(error instanceof Trouble ? error : new Trouble("failed", String(error)));
  }
}

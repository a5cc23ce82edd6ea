// Keeps one bridge attached for as long as the conversation is open, and shields the harness from its failures.

import { setTimeout as sleep } from "node:timers/promises";
import { Bridge, type Receiver, BridgeError, type CallOptions } from "./bridge.ts";
import { type Calls, type Handshake, type Op, type Variables, version } from "./protocol.ts";

/** The harness never waits longer than this for the hub. */
const timeout = 3000;
const restartDelay = 100;
const maxRetryDelay = 30_000;

/** What a plugin provides to its connection. */
export interface Plugin extends Receiver {
  harness: string;
  /** The bridge's environment. The handshake's PATH is made from it. */
  env(): NodeJS.ProcessEnv;
  /** The handshake's variables are for the model's shell. */
  onHandshake(handshake: Handshake): void;
  /**
   * Called when a new bridge has attached to the conversation. These variables are also for the model's shell. Other calls wait for it.
   * Report through that bridge, with no_mail_in_transit set: "started" for a conversation that has just been opened, otherwise "update".
   */
  onAttached(variables: Variables, bridge: Bridge): Promise<void>;
  onDown(error: BridgeError): void;
}

export class Connection {
  private readonly conversation: Calls["attach"][0];
  private readonly plugin: Plugin;
  private bridge: Bridge | undefined;
  private ready: Promise<Bridge> = Promise.reject(new BridgeError("gone", "panetalk has not started"));
  private down = true;
  private retry: NodeJS.Timeout | undefined;
  private retryDelay = restartDelay;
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

  /** Makes a call, and retries once if the bridge exits during it. Only /talk is not safe to retry. */
  async call<K extends Op>(op: K, args: Calls[K][0], callOptions?: CallOptions): Promise<Calls[K][1]> {
    const bridge = await this.ready;
    try {
      return await bridge.call(op, args, callOptions);
    } catch (error) {
      if (!(error instanceof BridgeError) || error.code !== "gone" || op === "command") throw error;
      await bridge.ended;
      return (await this.ready).call(op, args, callOptions);
    }
  }

  /** Waits for work with the hub until the timeout, or not at all while earlier work is overdue. Never throws. Late work continues. */
  async waitWithTimeout(work: Promise<unknown>): Promise<void> {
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
    if (this.closed) throw new BridgeError("gone", "the conversation is closed");
    const bridge = new Bridge(this.plugin.env(), {
      onNotice: (notice) => this.closed || this.plugin.onNotice(notice),
      find: (ids) => (this.closed ? {} : this.plugin.find(ids)),
    });
    this.bridge = bridge;
    try {
      this.plugin.onHandshake(await bridge.call("hello", { version, harness: this.plugin.harness }));
      await this.plugin.onAttached(await bridge.call("attach", this.conversation), bridge);
      return bridge;
    } catch (error) {
      await bridge.close();
      throw error;
    }
  }

  private restartWhenEnded(bridge: Bridge): void {
    this.retryDelay = restartDelay;
    void bridge.ended.then(() => {
      this.down = true;
      return void this.connect(restartDelay).catch(() => {});
    });
  }

  private retryLater(error: unknown): void {
    this.down = true;
    if (this.closed) return;
    this.retryDelay = Math.min(2 * this.retryDelay, maxRetryDelay);
    this.retry = setTimeout(() => void this.connect(), this.retryDelay).unref();
    this.plugin.onDown(error instanceof BridgeError ? error : new BridgeError("failed", String(error)));
  }
}

// One `panetalk bridge` child process: sends it calls, and receives its results and notices.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setImmediate as nextTick } from "node:timers/promises";
import type { Calls, Line, Notice, Op, Status } from "./protocol.ts";

/** The installer writes the installed path here. */
const program = "@PANETALK@";

/** A bridge that does not answer a call within this time is taken to be hung, and is killed. Calls with CallOptions are exempt. */
const callTimeout = 20_000;
const pingInterval = 10_000;
const exitTimeout = 1000;

/** An error with the hub's code, or "gone" if the bridge ended, or "uninstalled". */
export class BridgeError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Options for a tool or command call, which has no timeout. */
export interface CallOptions {
  signal?: AbortSignal;
  /** Returns the index of the person's choice, or -1. */
  choose(title: string, options: string[], signal: AbortSignal): Promise<number>;
}

/** Handles the notices and queries that the bridge sends on its own, outside any call by the plugin. */
export interface Receiver {
  onNotice(notice: Notice): void;
  /** Returns each message's status, which receipts are based on. A message that is left out counts as pending. */
  find(ids: string[]): Record<string, Status> | Promise<Record<string, Status>>;
}

interface PendingCall {
  resolve(result: never): void;
  reject(error: BridgeError): void;
  choose(title: string, options: string[]): Promise<number> | undefined;
}

export class Bridge {
  /** Settles once the process is gone. */
  readonly ended: Promise<void>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly calls = new Map<number, PendingCall>();
  private readonly receiver: Receiver;
  private lastID = 0;
  private outdated = false;
  private failure: BridgeError | undefined;

  constructor(env: NodeJS.ProcessEnv, receiver: Receiver) {
    this.receiver = receiver;
    // It keeps the harness's working directory, since herdr reports that of any foreground process as the pane's.
    this.child = spawn(program, ["bridge"], { env });
    let stderr = "";
    this.child.on("error", (error: NodeJS.ErrnoException) => {
      const gone = error.code === "ENOENT";
      this.failure ??= new BridgeError(gone ? "uninstalled" : "gone", gone ? `${program} is not installed any more` : error.message);
    });
    const pings = setInterval(() => this.send("ping", {}), pingInterval).unref();
    this.ended = new Promise((resolve) => {
      this.child.on("close", () => {
        clearInterval(pings);
        this.failure ??= new BridgeError("gone", stderr.trim() || "the panetalk bridge ended");
        for (const call of this.calls.values()) call.reject(this.failure);
        resolve();
      });
    });
    this.child.stdin.on("error", () => {}); // "close" follows
    this.child.stderr.on("data", (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(0, 500)));
    createInterface({ input: this.child.stdout }).on("line", (line) => this.receive(line));
  }

  async call<K extends Op>(op: K, args: Calls[K][0], callOptions?: CallOptions): Promise<Calls[K][1]> {
    if (this.failure) throw this.failure;
    const id = ++this.lastID;
    const finished = new AbortController();
    const watchdog = callOptions ? undefined : setTimeout(() => this.child.kill("SIGKILL"), callTimeout);
    const cancel = () => this.send("cancel", { call: id });
    try {
      return await new Promise<Calls[K][1]>((resolve, reject) => {
        this.calls.set(id, { resolve, reject, choose: (title, options) => callOptions?.choose(title, options, finished.signal) });
        this.child.stdin.write(`${JSON.stringify({ ...args, id, op })}\n`);
        if (callOptions?.signal?.aborted) cancel();
        callOptions?.signal?.addEventListener("abort", cancel, { signal: finished.signal });
      });
    } finally {
      clearTimeout(watchdog);
      finished.abort();
      this.calls.delete(id);
      this.closeIfOutdated();
    }
  }

  /** Lets the bridge finish the calls already sent, and waits for it to exit. */
  async close(): Promise<void> {
    this.child.stdin.end();
    const deadline = setTimeout(() => this.child.kill("SIGKILL"), exitTimeout);
    await this.ended;
    clearTimeout(deadline);
  }

  private send<K extends Op>(op: K, args: Calls[K][0]): void {
    this.call(op, args).catch(() => {}); // these fail only if the bridge has exited, which its other calls report
  }

  private closeIfOutdated(): void {
    if (this.outdated && this.calls.size === 0) void this.close();
  }

  private receive(text: string): void {
    try {
      this.dispatch(JSON.parse(text));
    } catch {
      // A line partly written before a kill, or a conversation that has just closed. Throwing here would crash the harness.
    }
  }

  private dispatch(line: Line): void {
    if (line.notice === undefined) {
      const call = this.calls.get(line.id);
      if (line.error) call?.reject(new BridgeError(line.error.code, line.error.message));
      else call?.resolve(line.result);
    } else if (line.notice === "choose") {
      const answer = (choice: number) => this.send("answer", { call: line.call, choice });
      this.calls.get(line.call)?.choose(line.text, line.options)?.then(answer, () => answer(-1));
    } else if (line.notice === "ping") {
      this.send("ping", {});
    } else if (line.notice === "find") {
      // Waiting a tick lets the plugin process the results that came before this line.
      const answer = (statuses: Record<string, Status>) => this.send("found", { call: line.call, statuses });
      nextTick().then(() => this.receiver.find(line.ids)).then(answer, () => answer({}));
    } else {
      this.outdated ||= line.notice === "hint" && line.hint.upgraded;
      this.closeIfOutdated();
      this.receiver.onNotice(line);
    }
  }
}

// One run of `panetalk bridge`: calls out, answers and events back.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setImmediate as nextTick } from "node:timers/promises";
import type { Calls, Line, Notice, Op, Status } from "./protocol.ts";

/** The installer writes the installed path here. */
const program = "@PANETALK@";

/** A bridge that leaves a plain call unanswered this long is frozen, and is killed. */
const frozenAfter = 20_000;
const pingEvery = 10_000;
const exitWithin = 1000;

/** An error with the hub's code, or "gone" if the bridge ended, or "uninstalled". */
export class Trouble extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** What a tool or a command brings along, since it may wait for as long as it likes. */
export interface Waiting {
  signal?: AbortSignal;
  /** Gives the index of the person's choice, or -1. */
  choose(title: string, options: string[], signal: AbortSignal): Promise<number>;
}

/** What the bridge tells and asks a plugin, outside any call of the plugin's own. */
export interface Receiver {
  notice(notice: Notice): void;
  /** Gives the evidence that receipts rest on. A message that is left out counts as pending. */
  find(ids: string[]): Record<string, Status> | Promise<Record<string, Status>>;
}

interface OpenCall {
  resolve(result: never): void;
  reject(trouble: Trouble): void;
  choose(title: string, options: string[]): Promise<number> | undefined;
}

export class Bridge {
  /** Settles once the process is gone. */
  readonly ended: Promise<void>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly calls = new Map<number, OpenCall>();
  private readonly receiver: Receiver;
  private lastID = 0;
  private outdated = false;
  private failure: Trouble | undefined;

  constructor(env: NodeJS.ProcessEnv, receiver: Receiver) {
    this.receiver = receiver;
    // It stays in the harness's folder: herdr reports that of any process in a pane's foreground as the pane's own.
    this.child = spawn(program, ["bridge"], { env });
    let stderr = "";
    this.child.on("error", (error: NodeJS.ErrnoException) => {
      const gone = error.code === "ENOENT";
      this.failure ??= new Trouble(gone ? "uninstalled" : "gone", gone ? `${program} is not installed any more` : error.message);
    });
    const pings = setInterval(() => this.tell("ping", {}), pingEvery).unref();
    this.ended = new Promise((resolve) => {
      this.child.on("close", () => {
        clearInterval(pings);
        this.failure ??= new Trouble("gone", stderr.trim() || "the panetalk bridge ended");
        for (const call of this.calls.values()) call.reject(this.failure);
        resolve();
      });
    });
    this.child.stdin.on("error", () => {}); // "close" follows
    this.child.stderr.on("data", (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(0, 500)));
    createInterface({ input: this.child.stdout }).on("line", (line) => this.receive(line));
  }

  async call<K extends Op>(op: K, args: Calls[K][0], waiting?: Waiting): Promise<Calls[K][1]> {
    if (this.failure) throw this.failure;
    const id = ++this.lastID;
    const over = new AbortController();
    const watchdog = waiting ? undefined : setTimeout(() => this.child.kill("SIGKILL"), frozenAfter);
    const cancel = () => this.tell("cancel", { call: id });
    try {
      return await new Promise<Calls[K][1]>((resolve, reject) => {
        this.calls.set(id, { resolve, reject, choose: (title, options) => waiting?.choose(title, options, over.signal) });
        this.child.stdin.write(`${JSON.stringify({ ...args, id, op })}\n`);
        if (waiting?.signal?.aborted) cancel();
        waiting?.signal?.addEventListener("abort", cancel, { signal: over.signal });
      });
    } finally {
      clearTimeout(watchdog);
      over.abort();
      this.calls.delete(id);
      this.retireIfOutdated();
    }
  }

  /** Lets the bridge finish what it has been told, and waits until it is gone. */
  async close(): Promise<void> {
    this.child.stdin.end();
    const deadline = setTimeout(() => this.child.kill("SIGKILL"), exitWithin);
    await this.ended;
    clearTimeout(deadline);
  }

  private tell<K extends Op>(op: K, args: Calls[K][0]): void {
    this.call(op, args).catch(() => {}); // only a bridge that is gone fails these, and its other calls say so
  }

  private retireIfOutdated(): void {
    if (this.outdated && this.calls.size === 0) void this.close();
  }

  private receive(text: string): void {
    try {
      this.dispatch(JSON.parse(text));
    } catch {
      // A line torn by a kill, or a conversation that has just closed. A throw from here would end the harness.
    }
  }

  private dispatch(line: Line): void {
    if (line.notice === undefined) {
      const call = this.calls.get(line.id);
      if (line.error) call?.reject(new Trouble(line.error.code, line.error.message));
      else call?.resolve(line.result);
    } else if (line.notice === "choose") {
      const answer = (choice: number) => this.tell("answer", { call: line.call, choice });
      this.calls.get(line.call)?.choose(line.text, line.options)?.then(answer, () => answer(-1));
    } else if (line.notice === "ping") {
      this.tell("ping", {});
    } else if (line.notice === "find") {
      // The tick lets the plugin take in the answers that came before this line.
      const answer = (statuses: Record<string, Status>) => this.tell("found", { call: line.call, statuses });
      nextTick().then(() => this.receiver.find(line.ids)).then(answer, () => answer({}));
    } else {
      this.outdated ||= line.notice === "hint" && line.hint.upgraded;
      this.retireIfOutdated();
      this.receiver.notice(line);
    }
  }
}

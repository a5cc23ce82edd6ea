// RPC from the plugin's server half to its screen (TUI) half. They are two threads of one process, and no other process can connect.

import { BroadcastChannel } from "node:worker_threads";
import type { Model } from "./api.ts";

/** What the person is looking at. */
export interface View {
  /** The session's id, "" on the home screen, and undefined anywhere else and during the start. */
  session: string | undefined;
  /** The agent and the model below the prompt, if they could be read. */
  agent: string | undefined;
  model: Model | undefined;
}

export interface Screen {
  view(): View;
  open(session: string): void;
  typed(text: string, as: "prompt" | "command" | "title"): boolean;
  toast(text: string): void;
  /** Returns the index of the person's choice, or -1. */
  select(title: string, options: string[], expected: boolean): Promise<number>;
  dismiss(): void;
}

type Line = "hello" | "up" | "down" | { id: number; name: keyof Screen; args: unknown[] } | { id: number; name?: undefined; result: never };

function listen(receive: (line: Line) => void): (line: Line | { id: number; result: unknown }) => void {
  const channel = new BroadcastChannel("panetalk");
  channel.addEventListener("message", (event) => receive(Reflect.get(event, "data")));
  channel.unref();
  return channel.postMessage.bind(channel);
}

/** Answers the server's calls, until the function that it returns is called. */
export function serve(screen: Screen): () => void {
  let up = true;
  const post = listen((line) => {
    if (up && line === "hello") post("up");
    if (!up || typeof line === "string" || !line.name) return;
    const answer = (result: unknown) => post({ id: line.id, result });
    void Promise.resolve().then(() => Reflect.apply(screen[line.name], screen, line.args)).then(answer, () => answer(undefined));
  });
  post("up");
  return () => {
    up = false;
    post("down");
  };
}

export class ScreenClient {
  private readonly calls = new Map<number, (result: undefined) => void>();
  private readonly post = listen((line) => this.receive(line));
  private lastID = 0;
  private up = false;

  constructor() {
    this.post("hello");
  }

  /** The result is undefined if there is no screen, or the call failed. */
  async call<K extends keyof Screen>(name: K, ...args: Parameters<Screen[K]>): Promise<Awaited<ReturnType<Screen[K]>> | undefined> {
    if (!this.up) return undefined;
    const id = ++this.lastID;
    this.post({ id, name, args });
    return await new Promise<undefined>((resolve) => this.calls.set(id, resolve)).finally(() => this.calls.delete(id));
  }

  private receive(line: Line): void {
    if (line === "up" || line === "down") this.up = line === "up";
    if (line === "down") for (const end of this.calls.values()) end(undefined);
    if (typeof line !== "string" && !line.name) this.calls.get(line.id)?.(line.result);
  }
}

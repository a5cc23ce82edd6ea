// Keeps one agent for the process: that of the session on the screen, or of `opencode run`'s one session.
// A subagent's session, or one that runs in the background, is not the agent.

import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread } from "node:worker_threads";
import { abilities } from "../../bridge/client/agent.ts";
import { SessionAgent } from "./agent.ts";
import type { Client, Event, SessionInfo } from "./api.ts";
import { ScreenClient } from "./channel.ts";
import { HomeAgent } from "./home.ts";
import { Session } from "./session.ts";

const pollInterval = 200;
/** The screen shows a new session within this time of its first prompt. */
const showTimeout = 3000;

/** The terminal runs its server in a worker. */
const can = isMainThread ? abilities.oneShot : abilities.terminal;

/** A standalone server, as for the web or an editor, has many sessions and no pane for any of them. */
export const hasAgent = !isMainThread || process.argv.slice(2).includes("run");

export class Follower {
  readonly screen = new ScreenClient();
  private readonly client: Client;
  private readonly directory: string;
  private readonly timer = setInterval(() => void (this.polling ?? this.poll()), pollInterval).unref();
  private agent: SessionAgent | HomeAgent | undefined;
  /** The id of the agent's session, or "" for the home screen. */
  private followed: string | undefined;
  private polling: Promise<void> | undefined;
  private readonly roots = new Map<string, string>();
  private readonly busy = new Set<string>();
  private promptAt = -Infinity;
  private stopped = false;

  constructor(client: Client, directory: string) {
    this.client = client;
    this.directory = directory;
  }

  /** The agent, if this is its session. */
  agentOf(id: string | undefined): SessionAgent | undefined {
    return this.agent instanceof SessionAgent && id === this.followed ? this.agent : undefined;
  }

  /** Like agentOf, for a session that gets a prompt or a command. It waits in case the session is about to be shown. */
  async agentFor(id: string): Promise<SessionAgent | undefined> {
    if (!hasAgent || (await this.rootOf(id)) !== id) return undefined;
    if (isMainThread) await this.serialize(() => this.follow(this.followed ?? id));
    this.promptAt = performance.now();
    const deadline = this.promptAt + (isMainThread ? 0 : showTimeout);
    while (!this.agentOf(id) && performance.now() < deadline) {
      await this.poll();
      if (!this.agentOf(id)) await sleep(pollInterval / 10);
    }
    return this.agentOf(id);
  }

  async onEvent(event: Event): Promise<void> {
    const id = event.properties.sessionID;
    if (event.type === "session.status") {
      if (event.properties.status.type === "idle") this.busy.delete(id);
      else this.busy.add(id);
    }
    const isDialog = /^(permission|question)\./.test(event.type);
    this.agentOf(isDialog ? await this.rootOf(id) : id)?.onEvent(event);
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopped = true;
    await this.agent?.stop();
  }

  private poll(): Promise<void> {
    return this.serialize(async () => {
      const shown = (await this.screen.call("view"))?.session;
      if (shown !== undefined) await this.follow(shown && (await this.rootOf(shown)));
    });
  }

  private serialize(work: () => Promise<void>): Promise<void> {
    const done = Promise.resolve(this.polling).then(work).catch(() => {}).finally(() => {
      if (this.polling === done) this.polling = undefined;
    });
    this.polling = done;
    return done;
  }

  private async follow(id: string): Promise<void> {
    if (id === this.followed) return;
    const session = id ? new Session(this.client, await this.get(id)) : undefined;
    await this.agent?.stop();
    if (this.stopped) return;
    this.followed = id;
    this.agent = session
      ? new SessionAgent(session, can, this.screen, this.busy.has(id))
      : new HomeAgent(this.directory, can, this.screen, () => void this.serialize(() => this.leaveHome()));
    await this.agent.start();
  }

  /** Creates a session and shows it, unless a prompt is already doing so. OpenCode keeps the draft. */
  private async leaveHome(): Promise<void> {
    const isStillHome = async () => performance.now() - this.promptAt > showTimeout && (await this.screen.call("view"))?.session === "";
    if (!(await isStillHome())) return;
    const { data } = await this.client.session.create({ body: {}, throwOnError: true });
    if (await isStillHome()) await this.screen.call("open", data.id);
  }

  private async rootOf(id: string): Promise<string> {
    const known = this.roots.get(id);
    if (known) return known;
    const { parentID } = await this.get(id);
    const root = parentID ? await this.rootOf(parentID) : id;
    this.roots.set(id, root);
    return root;
  }

  private async get(id: string): Promise<SessionInfo> {
    return (await this.client.session.get({ path: { id }, throwOnError: true })).data;
  }
}

// The agent of an OpenCode that shows its home screen, where there is no session yet.
// It takes no mail. It has a session made for mail that wakes, and that session's agent takes over its mailbox.

import { randomUUID } from "node:crypto";
import { Agent } from "../../bridge/client/agent.ts";
import type { Status } from "../../bridge/client/protocol.ts";
import type { Remote } from "./channel.ts";

export class HomeAgent extends Agent {
  readonly harness = "opencode";
  private readonly screen: Remote;
  private readonly wake: () => void;

  constructor(cwd: string, can: string[], screen: Remote, wake: () => void) {
    super({ conversation: randomUUID(), provisional: true, cwd, can });
    this.screen = screen;
    this.wake = wake;
  }

  async find(): Promise<Record<string, Status>> {
    return {};
  }

  protected async attend(): Promise<void> {
    if (!this.hint.urgent) return;
    this.hint.urgent = false; // the bridge tells again
    if ((await this.report({ kind: "can-wake", wake_only: true })).wake) this.wake();
  }

  protected isWorking(): boolean {
    return false;
  }

  protected display(text: string): void {
    void this.screen.call("toast", text);
  }

  protected async select(): Promise<number> {
    return -1;
  }
}

// The agent of an OpenCode that shows its home screen, where there is no session yet.
// It receives no mail itself. When mail calls for a wake, a session is created, and that session's agent takes over the mailbox.

import { randomUUID } from "node:crypto";
import { Agent } from "../../bridge/client/agent.ts";
import type { Status } from "../../bridge/client/protocol.ts";
import type { ScreenClient } from "./channel.ts";

export class HomeAgent extends Agent {
  readonly harness = "opencode";
  private readonly screen: ScreenClient;
  private readonly wake: () => void;

  constructor(cwd: string, can: string[], screen: ScreenClient, wake: () => void) {
    super({ conversation: randomUUID(), provisional: true, cwd, can });
    this.screen = screen;
    this.wake = wake;
  }

  async find(): Promise<Record<string, Status>> {
    return {};
  }

  protected async processPending(): Promise<void> {
    if (!this.mailboxStatus.urgent) return;
    this.mailboxStatus.urgent = false; // the bridge will set it again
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

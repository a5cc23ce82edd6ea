// Stops the commands that Pi's own bash tool is running, as Pi does on Esc, while the run goes on.
//
// Registering our own bash tool with an abort signal would also work, but could hide another extension's
// bash, such as a sandbox. So this only watches which processes Pi starts.

import { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { killGroup } from "../../bridge/client/agent.ts";

const spawnChannel = "child_process";

export class Shells {
  private readonly pi: ExtensionAPI;
  /** The bash calls under way, each with the processes that Pi has started since it began. */
  private readonly calls = new Map<string, { input: { command?: unknown }; children: ChildProcess[] }>();

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
    const recordChild = (message: unknown) => {
      const child = message instanceof Object && "process" in message ? message.process : undefined;
      if (child instanceof ChildProcess) for (const call of this.calls.values()) call.children.push(child);
    };
    subscribe(spawnChannel, recordChild);
    pi.on("session_shutdown", () => void unsubscribe(spawnChannel, recordChild));
    pi.on("tool_call", ({ toolName, toolCallId, input }) => {
      if (toolName === "bash") this.calls.set(toolCallId, { input, children: [] });
    });
    pi.on("tool_execution_end", (event) => void this.calls.delete(event.toolCallId));
    pi.on("agent_settled", () => this.calls.clear());
  }

  /**
   * Kills each running command with its background jobs, and returns the ids of those
   * calls. Another extension's bash may run elsewhere, and is left to it.
   */
  kill(): string[] {
    if (this.pi.getAllTools().find((tool) => tool.name === "bash")?.sourceInfo.source !== "builtin") return [];
    const killed = [];
    for (const [id, { input: { command }, children }] of this.calls) {
      for (const { pid, spawnargs } of children.splice(0)) {
        if (pid && typeof command === "string" && spawnargs.at(-1)?.endsWith(command) && killGroup(pid)) killed.push(id);
      }
    }
    return killed;
  }
}

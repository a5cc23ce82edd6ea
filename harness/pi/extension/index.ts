// panetalk for Pi: mail from other agents, /talk, and the guards on the shell's PATH.
// It only translates events and calls. All rules are in the hub, reached through `panetalk bridge`.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { talkDescription } from "../../bridge/client/text.ts";
import { SessionAgent } from "./agent.ts";
import { registerRenderers } from "./view.ts";

const scope: typeof globalThis & { panetalkShared?: { taken: boolean } } = globalThis;

/** Whether a copy of this extension is already the process's agent. It outlives /reload and every conversation. */
const shared = (scope.panetalkShared ??= { taken: false });

/** Pi runs this again for each conversation, and on /reload. */
export default function panetalk(pi: ExtensionAPI): void {
  let agent: SessionAgent | undefined;
  registerRenderers(pi);

  pi.registerCommand("talk", {
    description: talkDescription,
    getArgumentCompletions: (text) => agent?.complete(text) ?? null,
    handler: async (text, ctx) => {
      if (agent) await agent.talk(text);
      else ctx.ui.notify("panetalk: another conversation in this process, or another copy of the extension, is the agent", "warning");
    },
  });

  pi.on("session_start", async (event, ctx) => {
    // A subagent in the same process loads extensions too, and must not take its parent's place.
    if (shared.taken) return;
    agent = new SessionAgent(pi, ctx, event.reason);
    shared.taken = true;
    await agent.start();
  });

  pi.on("session_shutdown", async () => {
    if (!agent) return;
    try {
      await agent.stop();
    } finally {
      [agent, shared.taken] = [undefined, false];
    }
  });
}

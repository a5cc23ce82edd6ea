// Another extension in the same Pi, doing what others really do.

import { once } from "node:events";
import { createAgentSession, type ExtensionAPI, SessionManager } from "@earendil-works/pi-coding-agent";

export default function neighbour(pi: ExtensionAPI): void {
  pi.registerTool({
    name: "slow",
    label: "slow",
    description: "Works until its run is aborted",
    parameters: { type: "object", properties: {} },
    async execute(_call, _params, signal, onUpdate) {
      onUpdate?.({ content: [{ type: "text", text: "half done" }], details: {} });
      if (signal) await once(signal, "abort");
      throw new Error("half done");
    },
  });

  pi.registerCommand("inject", {
    description: "Submit a prompt or a command that nobody typed",
    handler: async (text) => pi.sendUserMessage(text, { expandPromptTemplates: true }),
  });

  pi.registerCommand("subagent", {
    description: "Open and close a second conversation in this process",
    handler: async (_text, ctx) => {
      const { session } = await createAgentSession({ cwd: ctx.cwd, sessionManager: SessionManager.inMemory() });
      await session.bindExtensions({});
      const loaded = session.extensionRunner.getCommand("talk") !== undefined;
      await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
      session.dispose();
      ctx.ui.notify(`the subagent has ended, and ${loaded ? "had" : "lacked"} panetalk`);
    },
  });
}

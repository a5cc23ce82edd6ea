// panetalk for Copilot CLI: mail from other agents, /talk, and the guards on the shell's PATH.
// It only translates events and calls. All rules are in the hub, reached through `panetalk bridge`.
//
// Copilot runs this once for each open session, and the one on the screen is the agent. It registers no hook and
// no skipPermission, since Copilot would then stop at a consent dialog in every repository.

import { setTimeout as sleep } from "node:timers/promises";
import { joinSession, type Session, type Tool } from "@github/copilot-sdk/extension";
import { fetchHandshake } from "../../bridge/client/agent.ts";
import type { Tool as HubTool } from "../../bridge/client/protocol.ts";
import { talkDescription } from "../../bridge/client/text.ts";
import { SessionAgent } from "./agent.ts";
import { guardServers, guardShell } from "./guards.ts";

const pollInterval = 500;
const notAgentMessage = "Nothing was done: only the session on Copilot's screen has panetalk mail. A subagent reports to its parent.";

let agent: SessionAgent | undefined;
const handshake = await fetchHandshake("copilot");
const tools = handshake?.tools ?? [];

const session = await joinSession({
  systemMessage: handshake && { mode: "append", content: handshake.guidance },
  tools: tools.map(declareTool),
  commands: [{ name: "talk", description: talkDescription, handler: ({ args }) => agent?.talk(args) ?? session.log(notAgentMessage) }],
});

if (handshake) {
  // Pre-approve the tools: the hub checks each call against its rules, and the installer has asked the person.
  const add = tools.filter((tool) => !tool.confirm).map(({ name }) => ({ kind: "custom-tool", argument: name }));
  await Promise.allSettled([guardShell(session, handshake.env), session.rpc.permissions.modifyRules({ scope: "session", add })]);
  guardServers(session, handshake.env).catch(() => {});
  process.once("SIGTERM", () => void Promise.resolve(agent?.stop()).finally(() => process.exit(0)));
  void followForeground(session);
}

function declareTool({ name, description, schema }: HubTool): Tool {
  return {
    name,
    description,
    parameters: schema,
    defer: "never",
    handler: async (args, { agentId, signal }) => {
      const outcome = agentId ? undefined : await agent?.tool(name, args, signal);
      // Always "success", since Copilot would replace a failure's text with its own.
      return { textResultForLlm: outcome?.text ?? notAgentMessage, resultType: "success" };
    },
  };
}

async function followForeground(own: Session): Promise<void> {
  for (; ; await sleep(pollInterval)) {
    const shown = await own.connection.sendRequest("session.getForeground", {}).catch(() => undefined);
    const isShown = (shown?.sessionId ?? own.sessionId) === own.sessionId;
    if (isShown && !agent) {
      const workspace = await own.rpc.workspaces.getWorkspace().catch(() => undefined);
      agent = new SessionAgent(own, workspace?.workspace?.cwd ?? process.cwd());
      await agent.start();
    } else if (!isShown && agent) {
      await agent.stop();
      agent = undefined;
    }
  }
}

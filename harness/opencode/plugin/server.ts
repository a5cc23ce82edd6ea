// panetalk for OpenCode: mail from other agents, /talk, and the guards on its children's PATH.
// It only translates events and calls. All rules are in the hub, reached through `panetalk bridge`. This half runs in OpenCode's server.

import { fetchHandshake } from "../../bridge/client/agent.ts";
import * as environment from "../../bridge/client/environment.ts";
import type { Handshake } from "../../bridge/client/protocol.ts";
import { talkDescription } from "../../bridge/client/text.ts";
import type { Client, Hooks, Part, Tool } from "./api.ts";
import { Follower, hasAgent } from "./follower.ts";
import { isOurs } from "./session.ts";

/** OpenCode runs shell commands that it finds in a command's text. An unused placeholder keeps the arguments out of that text. */
const talkCommand = { template: "$9999", description: talkDescription };

const notAgentMessage = "Nothing was done: only the session on OpenCode's screen has panetalk mail. A subagent reports to its parent.";

let shared: Follower | undefined;
let instances = 0;

/** OpenCode runs this for each folder that it works in, and again when its settings change. */
export default async function panetalk({ client, directory }: { client: Client; directory: string }): Promise<Partial<Hooks>> {
  const handshake = await fetchHandshake("opencode");
  if (handshake) environment.set(handshake.env);
  if (!handshake || !hasAgent) return {};
  const follower = (shared ??= new Follower(client, directory));
  instances++;
  return {
    ...toolHooks(follower, handshake),
    ...promptHooks(follower),
    event: ({ event }) => follower.onEvent(event).catch(() => {}),
    "experimental.session.compacting": ({ sessionID }) => follower.agentOf(sessionID)?.onCompacting(),
    "experimental.text.complete": ({ sessionID }, { text }) => follower.agentOf(sessionID)?.recordAnswer(text),
    "experimental.chat.messages.transform": (_, { messages }) => follower.agentOf(messages[0]?.info.sessionID)?.beforeCall(messages),
    dispose: async () => {
      if (--instances > 0) return;
      shared = undefined;
      await follower.stop();
    },
  };
}

function toolHooks(follower: Follower, { tools, guidance }: Handshake): Partial<Hooks> {
  const declareTool = (name: string, description: string): Tool => ({
    description,
    args: {},
    execute: async (args, { sessionID, abort }) => {
      const outcome = await follower.agentOf(sessionID)?.tool(name, args, abort);
      if (!outcome || outcome.failed) throw new Error(outcome?.text ?? notAgentMessage);
      return { output: outcome.text, metadata: { panetalk: outcome.mail.map((mail) => mail.id) } };
    },
  });
  return {
    tool: Object.fromEntries(tools.map(({ name, description }) => [name, declareTool(name, description)])),
    // If the schema were declared in args, every argument would be required.
    "tool.definition": ({ toolID }, output) => {
      output.jsonSchema = tools.find(({ name }) => name === toolID)?.schema ?? output.jsonSchema;
    },
    "experimental.chat.system.transform": ({ sessionID }, { system }) => {
      // Some providers take only one system message.
      if (follower.agentOf(sessionID)) system.push([system.pop(), guidance].filter(Boolean).join("\n\n"));
    },
    "tool.execute.before": (call) => follower.agentOf(call.sessionID)?.beforeTool(call),
    "tool.execute.after": (call, result) => follower.agentOf(call.sessionID)?.afterTool(call, result),
  };
}

function promptHooks(follower: Follower): Partial<Hooks> {
  let ownsTalk = false;
  /** The typed command whose expanded template is about to arrive as a prompt, and that prompt's text. */
  let command: { line: string; text: string } | undefined;
  const agentFor = (id: string) => follower.agentFor(id).catch(() => undefined);
  return {
    config: (config) => {
      ownsTalk = ((config.command ??= {}).talk ??= talkCommand) === talkCommand;
    },
    "command.execute.before": async ({ command: name, sessionID, arguments: text }, { parts }) => {
      const line = `/${name} ${text}`.trim();
      const typed = (await follower.screen.call("typed", line, "command")) === true;
      if (name !== "talk" || !ownsTalk) {
        command = typed ? { line, text: textOf(parts) } : undefined;
        return;
      }
      const agent = await agentFor(sessionID);
      if (agent) await agent.command(text, typed);
      else await follower.screen.call("toast", notAgentMessage);
      throw new Error("panetalk has answered /talk"); // the only way to keep it from the model
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (isOurs(parts)) return;
      const text = textOf(parts);
      const line = command?.text === text ? command.line : undefined;
      if (line) command = undefined;
      const typed = line !== undefined || (await follower.screen.call("typed", text, "prompt")) === true;
      await (await agentFor(sessionID))?.onPrompt(message, line ?? text, typed);
    },
  };
}

function textOf(parts: Part[]): string {
  return parts.map((part) => (part.type === "text" && !part.synthetic ? part.text : "")).join("");
}

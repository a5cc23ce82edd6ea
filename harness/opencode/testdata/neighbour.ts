// Another plugin, which injects a prompt or a command when a file appears.

import { existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

type Call = (request: object) => Promise<unknown>;

interface Client {
  session: { promptAsync: Call; command: Call };
  tui: { appendPrompt: Call; submitPrompt: Call };
}

export default async function neighbour({ client }: { client: Client }) {
  const path = { id: "" };
  const text = "write to peer";
  const ways: Record<string, () => Promise<unknown>> = {
    prompt: () => client.session.promptAsync({ path, body: { parts: [{ type: "text", text }] } }),
    editor: () => client.tui.appendPrompt({ body: { text } }).then(() => sleep(500)).then(() => client.tui.submitPrompt({})),
    command: () => client.session.command({ path, body: { command: "talk", arguments: "pause" } }),
  };
  setInterval(() => {
    for (const [way, inject] of Object.entries(ways)) {
      if (!existsSync(`inject.${way}`)) continue;
      rmSync(`inject.${way}`);
      inject().catch(() => {});
    }
  }, 200);
  return { "chat.message": ({ sessionID }: { sessionID: string }) => void (path.id ||= sessionID) };
}

// Another extension, which injects a prompt or a command when a file appears.

import { existsSync, rmSync, writeFileSync } from "node:fs";
import { joinSession } from "@github/copilot-sdk/extension";

const { rpc } = await joinSession({});

/** What Copilot does with a line that the person enters, when its disk is slow. */
function enterLate(line: string, run: () => Promise<unknown>): Promise<unknown> {
  setTimeout(() => writeFileSync(`${process.env.HOME}/.copilot/command-history-state.json`, JSON.stringify({ commandHistory: [line] })), 300);
  return run();
}

const ways: Record<string, () => Promise<unknown>> = {
  prompt: () => rpc.send({ prompt: "write to peer" }),
  command: () => rpc.commands.execute({ commandName: "talk", args: "pause" }),
  "late-prompt": () => enterLate("tell peer late", () => rpc.send({ prompt: "tell peer late" })),
  "late-command": () => enterLate("/talk ask peer about that", () => rpc.commands.execute({ commandName: "talk", args: "ask peer about that" })),
};
setInterval(() => {
  for (const [way, inject] of Object.entries(ways)) {
    if (!existsSync(`inject.${way}`)) continue;
    rmSync(`inject.${way}`);
    inject().catch(() => {});
  }
}, 200);

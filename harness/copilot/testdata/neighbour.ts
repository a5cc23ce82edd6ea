// Another extension, which injects a prompt or a command when a file appears.

import { existsSync, rmSync } from "node:fs";
import { joinSession } from "@github/copilot-sdk/extension";

const { rpc } = await joinSession({});
const ways: Record<string, () => Promise<unknown>> = {
  prompt: () => rpc.send({ prompt: "write to peer" }),
  command: () => rpc.commands.execute({ commandName: "talk", args: "pause" }),
};
setInterval(() => {
  for (const [way, inject] of Object.entries(ways)) {
    if (!existsSync(`inject.${way}`)) continue;
    rmSync(`inject.${way}`);
    inject().catch(() => {});
  }
}, 200);

// Tells the engine what Pi is working on: the conversation's name, and the files that it edits.

import { homedir } from "node:os";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Connection } from "../../bridge/client/connection.ts";
import type { Event } from "../../bridge/client/protocol.ts";

export function reportWork(pi: ExtensionAPI, ctx: ExtensionContext, connection: Connection): void {
  const report = (event: Event) => connection.waitWithTimeout(connection.call("report", { event }));
  pi.on("session_info_changed", ({ name }) => void report({ kind: "update", name: name ?? "" }));
  pi.on("tool_result", async ({ toolName, input: { path }, isError }) => {
    if (isError || (toolName !== "write" && toolName !== "edit") || typeof path !== "string") return;
    // Pi's tools drop a leading @, and expand ~.
    await report({ kind: "update", files: [path.replace(/^@/, "").replace(/^~(?=\/)/, () => homedir())], cwd: ctx.cwd });
  });
}

// Puts the guards first on the PATH of Claude Code itself, and so of all that it starts: MCP servers above all.
import type { EngineInterface } from "claude-code";
import { lines } from "./hub.ts";

let guarded: Promise<void> | undefined;

async function setVariables($: EngineInterface): Promise<void> {
  for await (const { env } of lines($, "env")) {
    // Claude Code takes only literal names, so the installer repeats this line for each variable.
    if (env?.["@NAME@"]) await $.env.set("@NAME@", env["@NAME@"]);
  }
}

/** Sets the variables once. Without panetalk it sets none. */
export function guardChildren($: EngineInterface): Promise<void> {
  guarded ??= setVariables($).catch(() => undefined);
  return guarded;
}

// Puts the guards first on Claude Code's own PATH, so that everything it starts inherits them, especially MCP servers.
import type { EngineInterface } from "claude-code";
import { runHook } from "./hub.ts";

let guarded: Promise<void> | undefined;

async function setVariables($: EngineInterface): Promise<void> {
  for await (const { env } of runHook($, "env")) {
    // Claude Code takes only literal names, so the installer repeats this line for each variable.
    if (env?.["@NAME@"]) await $.env.set("@NAME@", env["@NAME@"]);
  }
}

/** Sets the variables once. Without panetalk it sets none. */
export function guardChildren($: EngineInterface): Promise<void> {
  guarded ??= setVariables($).catch(() => undefined);
  return guarded;
}

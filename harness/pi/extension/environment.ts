// The variables that Pi's shell commands inherit: the guards first on PATH, and the agent's mark.

import { delimiter, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { shared } from "./process.ts";
import type { Variables } from "../../bridge/client/protocol.ts";

/** Pi puts its own bin folder first on a command's PATH unless it is there already, so it must be. */
export function forBridge(): NodeJS.ProcessEnv {
  const bin = join(getAgentDir(), "bin");
  const path = process.env.PATH?.split(delimiter) ?? [];
  return { ...process.env, PATH: (path.includes(bin) ? path : [bin, ...path]).join(delimiter) };
}

export function set(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (!shared.original.has(name)) shared.original.set(name, process.env[name]);
    process.env[name] = value;
  }
}

/** After an uninstall the variables would lead to files that are gone. A missing folder on PATH does no harm. */
export function restore(): void {
  shared.original.delete("PATH");
  for (const [name, value] of shared.original) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  shared.original.clear();
}

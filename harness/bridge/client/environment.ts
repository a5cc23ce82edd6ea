// The environment that the harness's child processes inherit: the guards first on PATH, and the variables that identify the agent.

import type { Variables } from "./protocol.ts";

const scope: typeof globalThis & { panetalkOriginal?: Map<string, string | undefined> } = globalThis;

/** The original values of the variables that were changed. They survive a reload of the plugin. */
const original = (scope.panetalkOriginal ??= new Map());

export function set(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (!original.has(name)) original.set(name, process.env[name]);
    process.env[name] = value;
  }
}

/** Restores the variables after an uninstall, when they would point to deleted files. A missing folder on PATH is harmless. */
export function restore(): void {
  original.delete("PATH");
  for (const [name, value] of original) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  original.clear();
}

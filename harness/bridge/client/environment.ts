// The variables that the harness's children inherit: the guards first on PATH, and the agent's mark.

import type { Variables } from "./protocol.ts";

const scope: typeof globalThis & { panetalkOriginal?: Map<string, string | undefined> } = globalThis;

/** The variables that were changed, as the person had them. They outlive a reload of the plugin. */
const original = (scope.panetalkOriginal ??= new Map());

export function set(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (!original.has(name)) original.set(name, process.env[name]);
    process.env[name] = value;
  }
}

/** After an uninstall the variables would lead to files that are gone. A missing folder on PATH does no harm. */
export function restore(): void {
  original.delete("PATH");
  for (const [name, value] of original) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  original.clear();
}

// The environment from which the bridge makes the variables for Pi's shell commands.

import { delimiter, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";

/** Pi puts its own bin folder first on a command's PATH unless it is there already, so it must be. */
export function forBridge(): NodeJS.ProcessEnv {
  const bin = join(getAgentDir(), "bin");
  const path = process.env.PATH?.split(delimiter) ?? [];
  return { ...process.env, PATH: (path.includes(bin) ? path : [bin, ...path]).join(delimiter) };
}

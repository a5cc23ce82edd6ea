// Puts the guards on the PATH of Copilot's children. An extension is a process of its own, so Copilot inherits nothing from it.

import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Session } from "@github/copilot-sdk/extension";
import type { Variables } from "../../bridge/client/protocol.ts";
import { sanitize } from "../../bridge/client/text.ts";

export const home = process.env.COPILOT_HOME || join(homedir(), ".copilot");

const startPath = process.env.PATH;
const exported: Variables = {};
let writing: Promise<unknown> = Promise.resolve();

/** Adds variables to a script that Copilot reads before each command. After an uninstall it sets none. */
export function guardShell(session: Session, variables: Variables): Promise<unknown> {
  Object.assign(exported, variables);
  const exports = Object.entries(exported).map(([name, value]) => `export ${name}=${quote(value)}${name === "PATH" ? ':"$PATH"' : ""}\n`);
  const script = `if [ -d ${quote(exported.PANETALK_SHIMS ?? "/")} ]; then\n:\n${exports.join("")}fi\n`;
  const path = join(session.workspacePath, "panetalk.sh");
  const write = async () => {
    await mkdir(session.workspacePath, { recursive: true });
    await writeFile(`${path}.new`, script, { mode: 0o600 });
    await rename(`${path}.new`, path);
    await session.rpc.options.update({ shell: { initScripts: [{ path, shell: "bash" }] } });
  };
  writing = writing.then(write, write);
  return writing;
}

interface Server {
  command?: string;
  env?: Variables;
}

/** Restarts the local MCP servers with the guards, unless Copilot itself was started with them. Logs those that it cannot restart. */
export async function guardServers(session: Session, variables: Variables): Promise<void> {
  const shims = variables.PANETALK_SHIMS;
  if (!shims || startPath?.startsWith(`${shims}:`)) return;
  const files: Record<string, string[]> = { user: [join(home, "mcp-config.json")], workspace: [".mcp.json", ".github/mcp.json"] };
  // Copilot names no source for the person's own servers.
  for (const { name, enabled, source = "user" } of (await session.rpc.mcp.listConfigured()).servers) {
    if (!enabled || source === "builtin") continue;
    const found = (await Promise.all((files[source] ?? []).map(serversIn))).flatMap((servers) => servers[name] ?? []);
    const [server] = found;
    if (server && !server.command) continue; // a remote server
    try {
      if (!server || found.length > 1) throw new Error("its settings were not found");
      const env = { ...variables, ...server.env, PATH: server.env?.PATH ? `${shims}:${server.env.PATH}` : variables.PATH };
      await session.rpc.mcp.restartServer({ serverName: name, config: { ...server, env } });
    } catch {
      await session.log(`panetalk: the MCP server ${sanitize(name)} runs without the guard. To guard it: panetalk run -- copilot`);
    }
  }
}

async function serversIn(file: string): Promise<Record<string, Server>> {
  try {
    return JSON.parse(await readFile(file, "utf8")).mcpServers ?? {};
  } catch {
    return {};
  }
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

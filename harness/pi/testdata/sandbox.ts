// An extension that brings its own bash, and only once it is switched on.

import { createBashToolDefinition, type ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function sandbox(pi: ExtensionAPI): void {
  pi.registerCommand("sandbox", {
    description: "Run commands in the sandbox from now on",
    handler: async (_text, ctx) => {
      pi.registerTool(createBashToolDefinition(ctx.cwd, { commandPrefix: "BOX=sandboxed" }));
      ctx.ui.notify("the sandbox is on");
    },
  });
}

// An extension that takes messages out of the model's input, as those do that save context.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function pruner(pi: ExtensionAPI): void {
  let prunes = false;
  pi.registerCommand("prune", {
    description: "Turn the pruning on or off",
    handler: async (_text, ctx) => {
      prunes = !prunes;
      ctx.ui.notify(`pruning is ${prunes ? "on" : "off"}`);
    },
  });
  pi.on("context", ({ messages }) => ({ messages: messages.filter((message) => !prunes || message.role !== "custom") }));
}

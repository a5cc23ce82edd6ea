// Listens as herdr's own extension does, and shows what it hears in the footer.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function herdr(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, ctx) => {
    pi.events.on("herdr:blocked", (data) => {
      const blocked = data instanceof Object && "active" in data && data.active === true;
      ctx.ui.setStatus("herdr", blocked ? "herdr sees a dialog" : "herdr sees none");
    });
  });
}

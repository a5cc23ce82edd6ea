// The parts of an open conversation that the person and the model use: the tools, /talk, dialogs and the status line.

import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ExtensionAPI, type ExtensionContext, getAgentDir, type SessionStartEvent } from "@earendil-works/pi-coding-agent";
import type { Bridge } from "../../bridge/client/bridge.ts";
import { Drafts } from "../../bridge/client/drafts.ts";
import type { Calls, Handshake, Outcome, Receipt, Tool, Variables } from "../../bridge/client/protocol.ts";
import { numberIfDuplicated, sanitize } from "../../bridge/client/text.ts";
import { DeliveringAgent } from "./delivery.ts";
import { type Answer, commandType, receiptType, showNote, toolRenderers } from "./view.ts";
import { reportWork } from "./work.ts";

export class SessionAgent extends DeliveringAgent {
  private readonly drafts: Drafts;
  private declared = "";
  private status: string | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, reason: SessionStartEvent["reason"]) {
    const drafts = new Drafts(() => ctx.ui.getEditorText());
    super(pi, ctx, drafts);
    this.drafts = drafts;
    this.justOpened = reason !== "reload";
    reportWork(pi, ctx, this.connection);
    if (ctx.mode !== "tui") return;
    ctx.ui.onTerminalInput(() => {
      drafts.onKey();
      return undefined;
    });
  }

  /** Pi does not tell a command where it came from. */
  talk(text: string): Promise<void> {
    return this.command(text, this.drafts.wasCommandTyped(`/talk ${text}`.trim()));
  }

  complete(text: string): Promise<Calls["complete"][1]> {
    return this.connection.call("complete", { text }).catch(() => []);
  }

  /** Adds Pi's bin folder to PATH. If it were missing, Pi would put it first on each command's PATH, ahead of the guards. */
  override env(): NodeJS.ProcessEnv {
    const bin = join(getAgentDir(), "bin");
    const path = process.env.PATH?.split(delimiter) ?? [];
    return { ...process.env, PATH: (path.includes(bin) ? path : [bin, ...path]).join(delimiter) };
  }

  /** Declares the tools, and again only if an upgrade has changed them. */
  override onHandshake(handshake: Handshake): void {
    super.onHandshake(handshake);
    const declaration = JSON.stringify([handshake.tools, handshake.guidance]);
    if (declaration !== this.declared) for (const tool of handshake.tools) this.declareTool(tool, handshake.guidance);
    this.declared = declaration;
  }

  override async onAttached(variables: Variables, bridge: Bridge): Promise<void> {
    const name = this.ctx.sessionManager.getSessionName();
    await super.onAttached(variables, bridge);
    if (name) await bridge.call("report", { event: { kind: "update", name } });
  }

  protected override async processPending(): Promise<void> {
    const mailWaiting = this.mailboxStatus.waiting && !(this.mailboxStatus.urgent && this.canStartRun());
    const status = this.lastError ? "panetalk is off: /talk says why" : mailWaiting ? "✉ mail waits (/talk inbox lists it)" : undefined;
    if (status !== this.status) this.ctx.ui.setStatus("panetalk", status);
    this.status = status;
    await super.processPending();
  }

  protected async select(title: string, options: string[], signal: AbortSignal, expected: boolean): Promise<number> {
    if (!expected) await this.drafts.awaitPause(signal);
    const lines = numberIfDuplicated(options);
    // herdr's own extension listens for this, and shows the pane as blocked.
    this.pi.events.emit("herdr:blocked", { active: true, label: title });
    const choice = await this.ctx.ui.select(title, lines, { signal }).finally(() => this.pi.events.emit("herdr:blocked", { active: false }));
    await sleep(0); // let Pi emit its event for the end of the dialog
    this.becameIdle = true;
    return choice === undefined ? -1 : lines.indexOf(choice);
  }

  protected display(text: string): void {
    showNote(this.pi, text);
  }

  protected override warn(text: string): void {
    this.ctx.ui.notify(sanitize(text), "warning");
  }

  protected override showCommand(line: string, { text, failed, sent, body }: Outcome): void {
    this.pi.appendEntry<Answer>(commandType, { line, text, failed, sent, body });
  }

  protected override showSent(): void {} // the tool's own renderer has drawn it

  protected override showReceipt(receipt: Receipt): void {
    this.pi.appendEntry(receiptType, receipt);
  }

  private declareTool({ name, description, schema, read_only: readOnlyHint }: Tool, guidance: string): void {
    this.pi.registerTool({
      name,
      label: name,
      description,
      parameters: schema,
      annotations: { readOnlyHint },
      promptGuidelines: [guidance],
      execute: async (call, params, signal) => {
        const { failed, text, mail } = await this.tool(name, params, this.interrupts.signal(call, signal));
        if (failed) throw new Error(text);
        this.recordUnconfirmed(mail);
        return { content: [{ type: "text", text }], details: { panetalkMail: mail.map(({ id }) => id) } };
      },
      ...toolRenderers(name),
    });
  }
}

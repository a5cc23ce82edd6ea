// Draws the message log: mail in, mail out, receipts and /talk's answers. The model sees only the mail.

import type { ExtensionAPI, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Box, type Component, Text } from "@earendil-works/pi-tui";
import type { Outcome, Receipt } from "../../bridge/client/protocol.ts";
import { bodyOf, preview, sanitize, formatReceipt } from "../../bridge/client/text.ts";
import { instructionType, type Envelope, mailType } from "./transcript.ts";

export const commandType = "panetalk-command";
export const receiptType = "panetalk-receipt";
const noteType = "panetalk-note";

export type Answer = Pick<Outcome, "text" | "failed" | "sent" | "body"> & { line: string };

export function showNote(pi: ExtensionAPI, text: string): void {
  pi.appendEntry(noteType, text);
}

/** Before 1.5, Pi does not give a renderer its key bindings. */
function keyToExpand(context: { keyText?: (action: "app.tools.expand") => string }): string {
  return context.keyText?.("app.tools.expand") ?? "ctrl+o";
}

export function registerRenderers(pi: ExtensionAPI): void {
  pi.registerMessageRenderer<Envelope>(mailType, ({ content, details }, options, theme) => {
    const text = typeof content === "string" ? content : "";
    if (options.expanded || !details) return card(theme, [theme.fg("customMessageText", sanitize(text))]);
    return card(theme, [
      heading(theme, `← ${details.from}`, [details.place, details.priority, details.id]),
      ...quoted(theme, bodyOf(text), keyToExpand(options)),
    ]);
  });
  pi.registerMessageRenderer<{ label: string }>(instructionType, ({ content, details }, { expanded }, theme) =>
    plain([theme.fg("dim", sanitize(expanded && typeof content === "string" ? content : (details?.label ?? "")))]),
  );
  pi.registerEntryRenderer<Answer>(commandType, ({ data }, options, theme) =>
    data && renderAnswer(theme, data, options.expanded ? undefined : keyToExpand(options)),
  );
  pi.registerEntryRenderer<Receipt>(receiptType, ({ data }, _options, theme) =>
    data && plain([theme.fg(data.problem ? "warning" : "dim", sanitize(formatReceipt(data)))]),
  );
  pi.registerEntryRenderer<string>(noteType, ({ data }, _options, theme) => plain([theme.fg("dim", sanitize(data ?? ""))]));
}

/** Draws a tool call as the tool's name, the recipient and the text. */
export function toolRenderers(name: string): Pick<ToolDefinition, "renderCall"> {
  return {
    renderCall(args, theme, context) {
      const { to, id, phrase, text }: Partial<Record<string, unknown>> = Object.assign({}, args);
      const target = [to, id, phrase].find((value) => typeof value === "string") ?? "";
      const head = `${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", sanitize(to ? `→ ${target}` : target))}`;
      const body = typeof text === "string" ? quoted(theme, text, context.expanded ? undefined : keyToExpand(context)) : [];
      return new Text([head, ...body].join("\n"), 0, 0);
    },
  };
}

function renderAnswer(theme: Theme, { line, text, failed, sent, body }: Answer, expandKey: string | undefined): Component {
  if (failed || !sent || body === undefined) {
    return plain([theme.fg("accent", sanitize(line)), theme.fg(failed ? "warning" : "text", sanitize(text.trimEnd()))]);
  }
  return card(theme, [
    ...sent.map((one) => heading(theme, `→ ${one.name}`, [one.outcome, one.priority, one.id])),
    ...quoted(theme, body, expandKey),
    ...sent.filter((one) => one.note).map((one) => theme.fg("dim", sanitize(one.note))),
  ]);
}

function heading(theme: Theme, who: string, fields: string[]): string {
  const rest = fields.filter(Boolean).map((field) => ` · ${field}`);
  return theme.fg("customMessageLabel", theme.bold(sanitize(who))) + theme.fg("dim", sanitize(rest.join("")));
}

/** A body's lines, prefixed so that none can be mistaken for a heading. If expandKey is given, a long body is collapsed. */
function quoted(theme: Theme, body: string, expandKey: string | undefined): string[] {
  const shown = expandKey === undefined ? body : preview(body);
  const lines = sanitize(shown).split("\n").map((line) => theme.fg("dim", "│ ") + theme.fg("customMessageText", line));
  return shown.length < body.trimEnd().length ? [...lines, theme.fg("dim", `… ${expandKey} shows the rest`)] : lines;
}

function card(theme: Theme, lines: string[]): Component {
  const box = new Box(1, 0, (text) => theme.bg("customMessageBg", text));
  box.addChild(new Text(lines.join("\n"), 0, 0));
  return box;
}

function plain(lines: string[]): Component {
  return new Text(lines.join("\n"), 1, 0);
}

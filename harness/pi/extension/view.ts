// Draws the message log: mail in, mail out, receipts and /talk's answers. The model sees only the mail.

import type { ExtensionAPI, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Box, type Component, Text } from "@earendil-works/pi-tui";
import type { Outcome, Receipt } from "../../bridge/client/protocol.ts";
import { bodyOf, fold, sanitize, receiptLine } from "../../bridge/client/text.ts";
import { cueType, type Envelope, mailType } from "./transcript.ts";

export const commandType = "panetalk-command";
export const receiptType = "panetalk-receipt";
const noteType = "panetalk-note";

export type Answer = Pick<Outcome, "text" | "failed" | "sent" | "body"> & { line: string };

export function showNote(pi: ExtensionAPI, text: string): void {
  pi.appendEntry(noteType, text);
}

/** Before 1.5, Pi does not tell a renderer its keys. */
function keyToExpand(host: { keyText?: (action: "app.tools.expand") => string }): string {
  return host.keyText?.("app.tools.expand") ?? "ctrl+o";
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
  pi.registerMessageRenderer<{ label: string }>(cueType, ({ content, details }, { expanded }, theme) =>
    plain([theme.fg("dim", sanitize(expanded && typeof content === "string" ? content : (details?.label ?? "")))]),
  );
  pi.registerEntryRenderer<Answer>(commandType, ({ data }, options, theme) =>
    data && answer(theme, data, options.expanded ? undefined : keyToExpand(options)),
  );
  pi.registerEntryRenderer<Receipt>(receiptType, ({ data }, _options, theme) =>
    data && plain([theme.fg(data.problem ? "warning" : "dim", sanitize(receiptLine(data)))]),
  );
  pi.registerEntryRenderer<string>(noteType, ({ data }, _options, theme) => plain([theme.fg("dim", sanitize(data ?? ""))]));
}

/** Draws a call of one of the model's tools as its name, whom it is for, and what it says. */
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

function answer(theme: Theme, { line, text, failed, sent, body }: Answer, expandKey: string | undefined): Component {
  if (failed || !sent || body === undefined) {
    return plain([theme.fg("accent", sanitize(line)), theme.fg(failed ? "warning" : "text", sanitize(text.trimEnd()))]);
  }
  return card(theme, [
    ...sent.map((one) => heading(theme, `→ ${one.name}`, [one.outcome, one.priority, one.id])),
    ...quoted(theme, body, expandKey),
    ...sent.filter((one) => one.note).map((one) => theme.fg("dim", sanitize(one.note))),
  ]);
}

function heading(theme: Theme, who: string, facts: string[]): string {
  const rest = facts.filter(Boolean).map((fact) => ` · ${fact}`);
  return theme.fg("customMessageLabel", theme.bold(sanitize(who))) + theme.fg("dim", sanitize(rest.join("")));
}

/** A body's lines, set off so that none passes for a heading. With a key to expand it, a long one is folded. */
function quoted(theme: Theme, body: string, expandKey: string | undefined): string[] {
  const shown = expandKey === undefined ? body : fold(body);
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

// /talk and the tools that send: the calls that may need a dialog.
import type { EngineInterface } from "claude-code";
import { type Call, runHook, type Question, type Result } from "./hub.ts";

const maxOptions = 4; // the limit of Claude Code's dialog
const moreLabel = "More…";

/** Makes a call, and shows the person any dialog that it needs. */
export async function callWithDialogs($: EngineInterface, call: Call): Promise<Result> {
  let last: Result = { text: "panetalk did not answer, so the outcome is unknown. Run: panetalk doctor", failed: true };
  for await (const { question, result } of runHook($, "mod", call)) {
    if (question) await $.fs.write(question.file, String(await choose($, question)));
    last = result ?? last;
  }
  return last;
}

/** Puts the sent text in a code block. Claude Code renders a command's output as Markdown, which would reformat it. */
export function verbatim({ text, body }: Result): string {
  if (body === undefined) return text;
  let fence = "```";
  while (text.includes(fence)) fence += "`";
  return text.replace(/(?:^>.*\n?)+/m, (quoted) => `${fence}\n${quoted.trimEnd()}\n${fence}\n`);
}

/** Returns the index of the option that the person chose, or -1. */
async function choose($: EngineInterface, { title, options }: Question): Promise<number> {
  // The dialog returns a label, so two identical labels would both select the first.
  const hasDuplicates = new Set(options).size < options.length;
  const labels = options.map((option, i) => (hasDuplicates ? `${option} (${i + 1})` : option));
  const paged = labels.length > maxOptions;
  const size = paged ? maxOptions - 1 : maxOptions;
  for (let first = 0; ; first = first + size < labels.length ? first + size : 0) {
    const page = [...labels.slice(first, first + size), ...(paged ? [moreLabel] : [])];
    const chosen = await $.ui.ask(title, { options: page, header: "panetalk" }).catch(() => "");
    if (chosen !== moreLabel) return labels.indexOf(chosen);
  }
}

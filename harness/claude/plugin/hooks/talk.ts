// /talk and the tools that send: the calls that may need a dialog.
import type { EngineInterface } from "claude-code";
import { type Call, lines, type Question, type Result } from "./hub.ts";

const mostOptions = 4; // that Claude Code's dialog takes
const more = "More…";

/** Makes a call, and shows the person any dialog that it needs. */
export async function converse($: EngineInterface, call: Call): Promise<Result> {
  let last: Result = { text: "panetalk did not answer, so the outcome is unknown. Run: panetalk doctor", failed: true };
  for await (const { question, result } of lines($, "mod", call)) {
    if (question) await $.fs.write(question.file, String(await choose($, question)));
    last = result ?? last;
  }
  return last;
}

/** Claude Code draws a command's answer as Markdown, which would restyle the words that were sent. So they go in a code block. */
export function verbatim({ text, body }: Result): string {
  if (body === undefined) return text;
  let fence = "```";
  while (text.includes(fence)) fence += "`";
  return text.replace(/(?:^>.*\n?)+/m, (quoted) => `${fence}\n${quoted.trimEnd()}\n${fence}\n`);
}

/** Returns the number of the option that the person chose, or -1. */
async function choose($: EngineInterface, { title, options }: Question): Promise<number> {
  // The answer is a label, so two that read alike would both mean the first.
  const alike = new Set(options).size < options.length;
  const labels = options.map((option, i) => (alike ? `${option} (${i + 1})` : option));
  const paged = labels.length > mostOptions;
  const size = paged ? mostOptions - 1 : mostOptions;
  for (let first = 0; ; first = first + size < labels.length ? first + size : 0) {
    const page = [...labels.slice(first, first + size), ...(paged ? [more] : [])];
    const chosen = await $.ui.ask(title, { options: page, header: "panetalk" }).catch(() => "");
    if (chosen !== more) return labels.indexOf(chosen);
  }
}

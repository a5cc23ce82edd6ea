// How the mod (Claude Code's plugin script) calls the hub: one short `panetalk hook claude` process per call. The rules are all in Go.
import type { EngineInterface } from "claude-code";

const program = "@PANETALK@";
const version = 2;

/** harness/engine/event.go says what each kind and field means. */
export type Event = {
  kind:
    | "started" | "prompt" | "turn-start" | "working" | "tools-finished" | "model-responded" | "failed" | "turn-ending" | "turn-ended"
    | "mid-turn" | "can-wake";
  text?: string;
  typed?: boolean;
  error?: string;
  stopped?: boolean;
  no_mail_in_transit?: boolean;
  held?: string[];
  ids?: string[];
  in_context?: string[];
  files?: string[];
};

export type Action = {
  mail: { id: string; text: string; shown: string }[];
  interrupt: boolean;
  wake: boolean;
  human: boolean;
  title: string;
  in_flight: string[] | null;
  nudge: string;
  sent: string;
};

export type Call =
  | { do: "report"; event: Event }
  | { do: "ping" }
  | { do: "talk"; text: string; typed: boolean }
  | { do: "complete"; text: string }
  | { do: "tool"; tool_name: string; input: unknown };

export type Question = { title: string; options: string[]; file: string };
export type Result = { text: string; failed: boolean; prompt?: string; body?: string };

/** One line that panetalk prints. */
export type Answer = {
  env?: Record<string, string>;
  ready?: boolean;
  urgent?: boolean;
  pinged?: boolean;
  action?: Action;
  question?: Question;
  result?: Result;
  completions?: { value: string; label: string; description: string }[];
};

/** Runs panetalk, and yields its output lines. Leaving the loop ends the process. If it is missing or broken, nothing is yielded. */
export async function* runHook($: EngineInterface, subcommand: "mod" | "watch" | "env", call?: Call): AsyncGenerator<Answer> {
  try {
    const [session_id, info, env] = await Promise.all([$.session.id(), $.session.info(), $.process.hookEnv()]);
    const input = JSON.stringify({ ...call, version, session_id, transcript_path: info.transcriptPath });
    const home = (await $.env.get("HOME")) ?? "";
    const path = program.replace(/^\$\{HOME\}/, () => home);
    let partialLine = "";
    for await (const { stream, text } of $.process.spawn({ argv: [path, "hook", "claude", subcommand], env, input })) {
      const completeLines = (stream === "stdout" ? partialLine + text : partialLine).split("\n");
      partialLine = completeLines.pop() ?? "";
      for (const line of completeLines) {
        const answer: Answer = JSON.parse(line);
        yield answer;
      }
    }
  } catch (error) {
    $.ui.log(String(error), { to: "debug" });
  }
}

/** Makes one call that needs no dialog. */
export async function callHub($: EngineInterface, call: Call): Promise<Answer> {
  let last: Answer = {};
  for await (const answer of runHook($, "mod", call)) last = answer;
  return last;
}

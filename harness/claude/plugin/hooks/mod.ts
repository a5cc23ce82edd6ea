// Translates between Claude Code and panetalk. Mail always enters as a note from the plugin, never
// as a prompt; a resting agent is woken with one fixed line.
import type { EngineInterface, PromptOrigin, Register } from "claude-code";
import { guardChildren } from "./environment.ts";
import { type Action, ask, type Event, lines } from "./hub.ts";
import { converse, verbatim } from "./talk.ts";

const skill = "panetalk:talk";
const atOnce = "talk-now"; // a skill waits for the turn's end, and its name cannot be taken
const sendingTools = /^mcp__plugin_panetalk_panetalk__talk_(send|reply|ask)$/;
const editingTools = /^(Write|Edit|MultiEdit|NotebookEdit)$/;
const keptOfOutput = 30_000;
const keptOfHeld = 1000;
const firstPause = 500; // before a watcher that has ended is started again

/** What the mod knows of one conversation. /clear and /resume begin another. */
class Conversation {
  turn: string | undefined;
  /** Prompts on their way to becoming a turn. A note added now might miss that turn's first model call. */
  starting = 0;
  /** Mail that the engine has handed over, and does not know to be read. */
  inFlight: string[] = [];
  /** Notes that were added since the latest model call began, and so are not in it. */
  appended = new Set<string>();
  /** The latest mail that Claude Code has accepted. Its transcript may show that many seconds later. */
  held: string[] = [];
  /** The line with which to start a turn that the engine has called for. */
  nudge: string | undefined;
  /** What the person typed during a turn, until it enters the conversation. */
  queued: string[] = [];
  /** Whether one of those has entered, and its turn is about to start. */
  entering = false;
  /** What to do once the running turn has ended. */
  afterTurn: (() => unknown)[] = [];
  interrupted: string | undefined;
  /** The tasks into which an interrupt turned running commands, by tool call. */
  tasks = new Map<string, string>();
  /** The files that tools have edited since the last report. */
  edited: string[] = [];
  /** The title for the resume list, until a prompt's hook can set it. */
  title = "";
  work: Promise<unknown> = Promise.resolve();
  readonly id: string;

  constructor(id: string) {
    this.id = id;
  }
}

let now = new Conversation("");
let watching: Promise<void> = Promise.resolve();

/** Runs jobs one after another, so that the hub hears of events in their order. */
function inOrder<T>(job: () => Promise<T>): Promise<T> {
  const done = now.work.then(job);
  now.work = done.catch(() => undefined);
  return done;
}

function isTyped(origin: PromptOrigin): boolean {
  return origin.kind === "composer" || origin.kind === "bridge";
}

/** Whether a prompt brings no request of its own: it is a wake, or it goes on with what the model began. */
function followsOn(origin: PromptOrigin): boolean {
  return origin.kind === "plugin" ? origin.name === "panetalk" : origin.kind === "task-notification" || origin.kind === "auto-continuation";
}

function fileOf(input: unknown): string | undefined {
  if (typeof input !== "object" || input === null) return undefined;
  if ("file_path" in input) return String(input.file_path);
  return "notebook_path" in input ? String(input.notebook_path) : undefined;
}

/** Takes up the session's conversation. It resolves once the command hooks know to stand back. */
async function begin($: EngineInterface): Promise<void> {
  const id = await $.session.id();
  if (id !== now.id) {
    now = new Conversation(id);
    watching = new Promise((ready) => void watch($, now, ready));
  }
  return watching;
}

async function watch($: EngineInterface, mine: Conversation, ready: () => void): Promise<void> {
  let resumed = false;
  for (let pause = firstPause; ; pause = Math.min(2 * pause, 60_000)) {
    for await (const notice of lines($, "watch")) {
      ready();
      if (now !== mine) return;
      // A start is not settled: after a reload, Claude Code may have yet to store what the mod before this one appended.
      if (notice.ready && !resumed) void inOrder(() => report($, { kind: "started" }));
      [resumed, pause] = [true, firstPause];
      if (notice.ready || notice.urgent) void inOrder(() => deliver($, notice.urgent));
      if (notice.pinged) void inOrder(() => ask($, { do: "ping" }));
    }
    ready();
    await $.clock.sleep(pause);
    if (now !== mine) return;
  }
}

/** Tells the engine of an event, and appends the mail that it gives. */
async function report($: EngineInterface, event: Event): Promise<Action | undefined> {
  const { action } = await ask($, { do: "report", event: { ...event, files: now.edited.splice(0) } });
  if (action === undefined) return undefined;
  if (event.kind !== "prompt" && event.kind !== "working") now.inFlight = action.in_flight ?? [];
  for (const line of action.sent.split("\n")) if (line) $.ui.log(line.replace(/^panetalk: /, "")); // the log names the plugin
  for (const { id, text, shown } of action.mail) {
    const note = $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
    const { deny } = await note.catch(() => ({ deny: "failed" }));
    if (deny === undefined) {
      now.appended.add(id);
      now.held = [...now.held.slice(-keptOfHeld), id];
      $.ui.log(shown);
    }
  }
  now.title ||= action.title;
  if (action.wake) now.nudge = action.nudge;
  return action;
}

/** Reports a point at which to put back what was taken and not appended, as by a process that was killed. */
function settle($: EngineInterface, kind: "step" | "can-wake"): Promise<Action | undefined> {
  return report($, { kind, settled: true, held: now.held });
}

/** The mail that the latest model call holds. */
function carried(): string[] {
  return now.inFlight.filter((id) => !now.appended.has(id));
}

/** Reports a completed model call. Where no transcript is kept, the model's input is all the evidence there is. */
async function answered($: EngineInterface, ids: string[]): Promise<void> {
  const input = JSON.stringify(await $.session.messages({ as: "api" }).catch(() => []));
  await report($, { kind: "answered", ids, in_context: ids.filter((id) => input.includes(` · id ${id}`)) });
}

/** Acts on mail that cannot wait for the next step. */
async function deliver($: EngineInterface, urgent = false): Promise<void> {
  const { turn } = now;
  if (turn !== undefined) {
    if (urgent && now.interrupted !== turn && (await report($, { kind: "mid-turn" }))?.interrupt) {
      now.interrupted = turn;
      $.ui.log("interrupted by the message above");
      void $.turn.abort({ turnId: turn }).catch(() => undefined); // the turn has ended by itself
    }
  } else if (now.starting === 0 && !now.entering && now.queued.length === 0) {
    // A call that is killed may have taken the mail, and then no hint follows.
    if ((await settle($, "can-wake")) === undefined) await settle($, "can-wake");
    if (now.nudge !== undefined) void wake($, now.nudge);
  }
}

async function wake($: EngineInterface, text: string): Promise<void> {
  const mine = now;
  mine.starting++;
  mine.nudge = undefined; // a wake that is refused is not tried again
  const { drop } = await $.prompt.submit({ text }).catch((error: unknown) => ({ drop: String(error) }));
  mine.starting--;
  // After Esc, Claude Code lets no plugin begin a turn until the person has.
  if (drop !== undefined) $.ui.log(`this waits for your next prompt: ${drop}`);
}

async function rest($: EngineInterface, answer: string | undefined, stopped: boolean): Promise<void> {
  if (answer !== undefined) await report($, { kind: "turn-ending" });
  await report($, { kind: "rest", text: answer, stopped, ids: carried() });
  for (const job of now.afterTurn.splice(0)) void job();
  const mine = now;
  if (mine.queued.length > 0 || mine.entering) {
    // Their turn begins by itself, unless the person has taken them back.
    $.clock.after(1000, () => {
      if (mine.turn === undefined) [mine.queued, mine.entering] = [[], false];
      void inOrder(() => deliver($));
    });
  }
  await deliver($);
}

async function talk($: EngineInterface, text: string, typed: boolean): Promise<string> {
  const result = await converse($, { do: "talk", text, typed });
  const { prompt } = result;
  if (prompt === undefined) return verbatim(result);
  if (now.turn !== undefined) {
    now.afterTurn.push(async () => $.ui.log(await talk($, text, typed)));
    return "That needs the model, so it follows when this turn ends.";
  }
  $.clock.after(0, () => void wake($, prompt));
  return result.text;
}

/** Ends a command that an interrupt only moved to the background, and returns what it had printed. */
async function stopTask($: EngineInterface, task_id: string, result: string): Promise<string> {
  const file = /(\/.*\.output)\./.exec(result)?.[1];
  const output = file === undefined ? "" : await $.fs.read(file).catch(() => "");
  const stopped = await $.tool.call({ tool: "TaskStop", task_id }).catch(() => undefined);
  if (stopped?.result === undefined || stopped.isError) return result;
  return `${output.slice(-keptOfOutput)}\n[Stopped by a panetalk interrupt. The output above is partial.]`;
}

export const register: Register = (on) => {
  // Servers start before the session does, and each waits for this.
  on("mcp.connect", async ($, e, next) => {
    await guardChildren($);
    return next(e);
  });

  on("session.start", async ($, e, next) => {
    await guardChildren($);
    await begin($);
    await $.command.register({ name: atOnce, description: "/talk without waiting for the turn to end", argumentHint: "tell WHO that WHAT", immediate: true });
    return next(e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    if (e.agent_id === undefined) await begin($);
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    const mine = now;
    mine.starting++;
    try {
      await inOrder(async () => {
        if (isTyped(e.origin)) {
          const action = await report($, { kind: "prompt", text: e.text, typed: true });
          if (action?.human && e.turnId !== undefined) mine.queued.push(e.text);
        } else if (!followsOn(e.origin)) {
          await report($, { kind: "prompt", text: e.text, typed: false });
        }
        if (e.turnId === undefined) await report($, { kind: "turn-start" });
      });
      return await next(e);
    } finally {
      mine.starting--;
      if (mine.turn === undefined) void inOrder(() => deliver($));
    }
  });

  on("classic.UserPromptSubmit", async (_, e, next) => {
    const [result, { title }] = [await next(e), now];
    now.title = "";
    return title && !e.session_title && !result.sessionTitle ? { ...result, sessionTitle: title } : result;
  });

  // A prompt that was typed during one turn may begin the next, after the agent has come to rest.
  on("session.append", { origin: { kind: "composer" } }, async ($, e, next) => {
    const row = e.message.content.map((block) => (block.type === "text" ? String(block["text"]) : "")).join("\n");
    const entered = e.door === "queue" ? [] : now.queued.filter((text) => row.includes(text));
    now.queued = now.queued.filter((text) => !entered.includes(text));
    if (entered.length > 0 && now.turn === undefined) {
      now.entering = true;
      await inOrder(() => report($, { kind: "prompt", text: entered.join("\n"), typed: true }));
    }
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    if (e.agentId === undefined) {
      now.turn = e.turnId;
      [now.entering, now.nudge] = [false, undefined];
      now.appended.clear();
      await inOrder(() => report($, { kind: "working" }));
    }
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    if (e.agentId !== undefined) return yield* next(e);
    now.turn = e.turnId; // new only to a mod that was reloaded during the turn
    const ids = carried();
    const result = yield* next(e);
    if (result.stopReason !== null && ids.length > 0) void inOrder(() => answered($, ids));
    return result;
  });

  on("classic.PostToolBatch", async ($, e, next) => {
    if (e.agent_id === undefined && now.interrupted !== now.turn) {
      await inOrder(() => settle($, "step"));
      now.appended.clear();
    }
    return next(e);
  });

  on("classic.StopFailure", ($, e, next) => {
    const [ids, error] = [carried(), e.last_assistant_message ?? e.error];
    if (e.agent_id === undefined && ids.length > 0) void inOrder(() => report($, { kind: "failed", ids, error }));
    return next(e);
  });

  on("turn.complete", ($, e, next) => {
    if (e.agentId === undefined) {
      const stopped = e.reason !== "answer" && now.interrupted !== now.turn;
      now.turn = undefined;
      void inOrder(() => rest($, e.reason === "answer" ? e.answer : undefined, stopped));
    }
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    if (e.trigger === "precompute" || e.agentId !== undefined || now.turn !== undefined) return next(e);
    const mine = now;
    mine.starting++;
    try {
      await inOrder(() => report($, { kind: "working" }));
      return await next(e);
    } finally {
      mine.starting--;
      void inOrder(() => rest($, undefined, false));
    }
  });

  on("classic.PostToolUse", (_, e, next) => {
    const file = editingTools.test(e.tool_name) ? fileOf(e.tool_input) : undefined;
    if (file !== undefined) now.edited.push(file);
    const response = e.tool_response;
    if (now.turn !== undefined && now.interrupted === now.turn && typeof response === "object" && response !== null) {
      if ("backgroundedByTurnAbort" in response && "backgroundTaskId" in response) now.tasks.set(e.tool_use_id, String(response.backgroundTaskId));
    }
    return next(e);
  });

  on("session.append", { door: "tool-result" }, async ($, e, next) => {
    if (now.tasks.size === 0) return next(e);
    const content = await Promise.all(
      e.message.content.map(async (block) => {
        const call = String(block["tool_use_id"]);
        const task = now.tasks.get(call);
        now.tasks.delete(call);
        return task === undefined ? block : { ...block, content: await stopTask($, task, String(block["content"])) };
      }),
    );
    return next({ ...e, message: { ...e.message, content } });
  });

  on("command.run", async ($, e, next) => {
    if (e.command !== skill && e.command !== atOnce) return next(e);
    return { text: await talk($, e.args, isTyped(e.origin)), isTextDisplayOnly: true };
  });

  on("prompt.autocomplete", async ($, e, next) => {
    const { suggestions } = await next(e);
    const text = /^\/(?:panetalk:talk|talk|talk-now) +(.*)$/s.exec(e.text.slice(0, e.cursor))?.[1];
    const { completions = [] } = text === undefined ? {} : await ask($, { do: "complete", text });
    const before = (text ?? "").length - e.token.length;
    return { suggestions: [...suggestions, ...completions.map(({ value, label, description }) => ({ text: value.slice(before), label, description }))] };
  });

  // The tools' own server cannot show the dialog of a first contact.
  on("tool.run", { tool: sendingTools }, async ($, e) => {
    const { tool, tool_use_id: _id, agentId: _agent, requestMeta: _meta, ...input } = e;
    const result = await converse($, { do: "tool", tool_name: tool, input });
    return result.failed ? { deny: result.text } : { result: result.text };
  });
};

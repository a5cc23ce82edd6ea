// Translates between Claude Code and panetalk. Mail is always appended as a message from the plugin, never
// submitted as a prompt. An idle agent is woken with one fixed line.
import type { EngineInterface, PromptOrigin, Register } from "claude-code";
import { guardChildren } from "./environment.ts";
import { type Action, callHub, type Event, runHook } from "./hub.ts";
import { callWithDialogs, verbatim } from "./talk.ts";

const skill = "panetalk:talk";
const immediateCommand = "talk-now"; // a skill waits for the turn to end, and a command cannot reuse its name
const sendingTools = /^mcp__plugin_panetalk_panetalk__talk_(send|reply|ask)$/;
const editingTools = /^(Write|Edit|MultiEdit|NotebookEdit)$/;
const maxOutputLength = 30_000;
const maxHeldIds = 1000;
const firstRestartDelay = 500; // before restarting a watcher that has exited

/** What the mod knows of one conversation. /clear and /resume begin another. */
class Conversation {
  turn: string | undefined;
  /** How many prompts are about to start a turn. Mail appended now might miss that turn's first model call. */
  starting = 0;
  /** Mail that the engine has handed over and does not yet know to be read. */
  inFlight: string[] = [];
  /** Mail that was appended after the latest model call began, and so is not in it. */
  appended = new Set<string>();
  /** The latest mail that Claude Code has accepted. Its transcript may show that many seconds later. */
  held: string[] = [];
  /** The prompt with which to start a turn that the engine has requested. */
  wakePrompt: string | undefined;
  /** What the person typed during a turn, until it enters the conversation. */
  queued: string[] = [];
  /** Whether a queued prompt has entered the conversation, and its turn is about to start. */
  entering = false;
  /** What to do once the running turn has ended. */
  afterTurn: (() => unknown)[] = [];
  interrupted: string | undefined;
  /** The background tasks that running commands became on an interrupt, by tool call id. */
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

let current = new Conversation("");
let watching: Promise<void> = Promise.resolve();

/** Runs jobs one after another, so that the hub gets events in order. */
function serialize<T>(job: () => Promise<T>): Promise<T> {
  const done = current.work.then(job);
  current.work = done.catch(() => undefined);
  return done;
}

function isTyped(origin: PromptOrigin): boolean {
  return origin.kind === "composer" || origin.kind === "bridge";
}

/** Whether a prompt is not a new request: it is a wake prompt, or it continues what the model began. */
function isContinuation(origin: PromptOrigin): boolean {
  return origin.kind === "plugin" ? origin.name === "panetalk" : origin.kind === "task-notification" || origin.kind === "auto-continuation";
}

function fileOf(input: unknown): string | undefined {
  if (typeof input !== "object" || input === null) return undefined;
  if ("file_path" in input) return String(input.file_path);
  return "notebook_path" in input ? String(input.notebook_path) : undefined;
}

/** Attaches to the session's conversation. It resolves once the command hooks know to leave the work to the mod. */
async function attach($: EngineInterface): Promise<void> {
  const id = await $.session.id();
  if (id !== current.id) {
    current = new Conversation(id);
    watching = new Promise((ready) => void watch($, current, ready));
  }
  return watching;
}

async function watch($: EngineInterface, conversation: Conversation, ready: () => void): Promise<void> {
  let resumed = false;
  for (let delay = firstRestartDelay; ; delay = Math.min(2 * delay, 60_000)) {
    for await (const notice of runHook($, "watch")) {
      ready();
      if (current !== conversation) return;
      // Without no_mail_in_transit: after a reload, Claude Code may not yet have stored what the previous instance of the mod appended.
      if (notice.ready && !resumed) void serialize(() => report($, { kind: "started" }));
      [resumed, delay] = [true, firstRestartDelay];
      if (notice.ready || notice.urgent) void serialize(() => deliver($, notice.urgent));
      if (notice.pinged) void serialize(() => callHub($, { do: "ping" }));
    }
    ready();
    await $.clock.sleep(delay);
    if (current !== conversation) return;
  }
}

/** Reports an event to the engine, and appends the mail that it returns. */
async function report($: EngineInterface, event: Event): Promise<Action | undefined> {
  const { action } = await callHub($, { do: "report", event: { ...event, files: current.edited.splice(0) } });
  if (action === undefined) return undefined;
  if (event.kind !== "prompt" && event.kind !== "working") current.inFlight = action.in_flight ?? [];
  for (const line of action.sent.split("\n")) if (line) $.ui.log(line.replace(/^panetalk: /, "")); // the log names the plugin
  for (const { id, text, shown } of action.mail) {
    const note = $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
    const { deny } = await note.catch(() => ({ deny: "failed" }));
    if (deny === undefined) {
      current.appended.add(id);
      current.held = [...current.held.slice(-maxHeldIds), id];
      $.ui.log(shown);
    }
  }
  current.title ||= action.title;
  if (action.wake) current.wakePrompt = action.nudge;
  return action;
}

/** Reports an event at which the engine requeues mail that was fetched but never appended, as when a process was killed. */
function requeueDropped($: EngineInterface, kind: "tools-finished" | "can-wake"): Promise<Action | undefined> {
  return report($, { kind, no_mail_in_transit: true, held: current.held });
}

/** The unread mail in the latest model call. */
function mailInLastCall(): string[] {
  return current.inFlight.filter((id) => !current.appended.has(id));
}

/** Reports a completed model call. If no transcript is kept, the model's input is the only evidence that mail was read. */
async function reportResponse($: EngineInterface, ids: string[]): Promise<void> {
  const input = JSON.stringify(await $.session.messages({ as: "api" }).catch(() => []));
  await report($, { kind: "model-responded", ids, in_context: ids.filter((id) => input.includes(` · id ${id}`)) });
}

/** Acts on mail that cannot wait for the next step. */
async function deliver($: EngineInterface, urgent = false): Promise<void> {
  const { turn } = current;
  if (turn !== undefined) {
    if (urgent && current.interrupted !== turn && (await report($, { kind: "mid-turn" }))?.interrupt) {
      current.interrupted = turn;
      $.ui.log("interrupted by the message above");
      void $.turn.abort({ turnId: turn }).catch(() => undefined); // the turn has ended by itself
    }
  } else if (current.starting === 0 && !current.entering && current.queued.length === 0) {
    // Retry once: a call that was killed may have taken the mail, and then no new mailbox status follows.
    if ((await requeueDropped($, "can-wake")) === undefined) await requeueDropped($, "can-wake");
    if (current.wakePrompt !== undefined) void wake($, current.wakePrompt);
  }
}

async function wake($: EngineInterface, text: string): Promise<void> {
  const conversation = current;
  conversation.starting++;
  conversation.wakePrompt = undefined; // a wake that is refused is not tried again
  const { drop } = await $.prompt.submit({ text }).catch((error: unknown) => ({ drop: String(error) }));
  conversation.starting--;
  // After Esc, Claude Code lets no plugin begin a turn until the person has.
  if (drop !== undefined) $.ui.log(`this waits for your next prompt: ${drop}`);
}

async function endTurn($: EngineInterface, answer: string | undefined, stopped: boolean): Promise<void> {
  if (answer !== undefined) await report($, { kind: "turn-ending" });
  await report($, { kind: "turn-ended", text: answer, stopped, ids: mailInLastCall() });
  for (const job of current.afterTurn.splice(0)) void job();
  const conversation = current;
  if (conversation.queued.length > 0 || conversation.entering) {
    // Queued prompts start their own turn, unless the person has withdrawn them.
    $.clock.after(1000, () => {
      if (conversation.turn === undefined) [conversation.queued, conversation.entering] = [[], false];
      void serialize(() => deliver($));
    });
  }
  await deliver($);
}

async function talk($: EngineInterface, text: string, typed: boolean): Promise<string> {
  const result = await callWithDialogs($, { do: "talk", text, typed });
  const { prompt } = result;
  if (prompt === undefined) return verbatim(result);
  if (current.turn !== undefined) {
    current.afterTurn.push(async () => $.ui.log(await talk($, text, typed)));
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
  return `${output.slice(-maxOutputLength)}\n[Stopped by a panetalk interrupt. The output above is partial.]`;
}

export const register: Register = (on) => {
  // MCP servers start before the session does, and each waits for this.
  on("mcp.connect", async ($, e, next) => {
    await guardChildren($);
    return next(e);
  });

  on("session.start", async ($, e, next) => {
    await guardChildren($);
    await attach($);
    await $.command.register({
      name: immediateCommand, description: "/talk without waiting for the turn to end", argumentHint: "tell WHO that WHAT", immediate: true,
    });
    return next(e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    if (e.agent_id === undefined) await attach($);
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    const conversation = current;
    conversation.starting++;
    try {
      await serialize(async () => {
        if (isTyped(e.origin)) {
          const action = await report($, { kind: "prompt", text: e.text, typed: true });
          if (action?.human && e.turnId !== undefined) conversation.queued.push(e.text);
        } else if (!isContinuation(e.origin)) {
          await report($, { kind: "prompt", text: e.text, typed: false });
        }
        if (e.turnId === undefined) await report($, { kind: "turn-start" });
      });
      return await next(e);
    } finally {
      conversation.starting--;
      if (conversation.turn === undefined) void serialize(() => deliver($));
    }
  });

  on("classic.UserPromptSubmit", async (_, e, next) => {
    const [result, { title }] = [await next(e), current];
    current.title = "";
    return title && !e.session_title && !result.sessionTitle ? { ...result, sessionTitle: title } : result;
  });

  // A prompt that was typed during one turn may begin the next, after the agent has become idle.
  on("session.append", { origin: { kind: "composer" } }, async ($, e, next) => {
    const row = e.message.content.map((block) => (block.type === "text" ? String(block["text"]) : "")).join("\n");
    const entered = e.door === "queue" ? [] : current.queued.filter((text) => row.includes(text));
    current.queued = current.queued.filter((text) => !entered.includes(text));
    if (entered.length > 0 && current.turn === undefined) {
      current.entering = true;
      await serialize(() => report($, { kind: "prompt", text: entered.join("\n"), typed: true }));
    }
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    if (e.agentId === undefined) {
      current.turn = e.turnId;
      [current.entering, current.wakePrompt] = [false, undefined];
      current.appended.clear();
      await serialize(() => report($, { kind: "working" }));
    }
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    if (e.agentId !== undefined) return yield* next(e);
    current.turn = e.turnId; // changes only if the mod was reloaded during the turn
    const ids = mailInLastCall();
    const result = yield* next(e);
    if (result.stopReason !== null && ids.length > 0) void serialize(() => reportResponse($, ids));
    return result;
  });

  on("classic.PostToolBatch", async ($, e, next) => {
    if (e.agent_id === undefined && current.interrupted !== current.turn) {
      await serialize(() => requeueDropped($, "tools-finished"));
      current.appended.clear();
    }
    return next(e);
  });

  on("classic.StopFailure", ($, e, next) => {
    const [ids, error] = [mailInLastCall(), e.last_assistant_message ?? e.error];
    if (e.agent_id === undefined && ids.length > 0) void serialize(() => report($, { kind: "failed", ids, error }));
    return next(e);
  });

  on("turn.complete", ($, e, next) => {
    if (e.agentId === undefined) {
      const stopped = e.reason !== "answer" && current.interrupted !== current.turn;
      current.turn = undefined;
      void serialize(() => endTurn($, e.reason === "answer" ? e.answer : undefined, stopped));
    }
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    if (e.trigger === "precompute" || e.agentId !== undefined || current.turn !== undefined) return next(e);
    const conversation = current;
    conversation.starting++;
    try {
      await serialize(() => report($, { kind: "working" }));
      return await next(e);
    } finally {
      conversation.starting--;
      void serialize(() => endTurn($, undefined, false));
    }
  });

  on("classic.PostToolUse", (_, e, next) => {
    const file = editingTools.test(e.tool_name) ? fileOf(e.tool_input) : undefined;
    if (file !== undefined) current.edited.push(file);
    const response = e.tool_response;
    if (current.turn !== undefined && current.interrupted === current.turn && typeof response === "object" && response !== null) {
      if ("backgroundedByTurnAbort" in response && "backgroundTaskId" in response) {
        current.tasks.set(e.tool_use_id, String(response.backgroundTaskId));
      }
    }
    return next(e);
  });

  on("session.append", { door: "tool-result" }, async ($, e, next) => {
    if (current.tasks.size === 0) return next(e);
    const content = await Promise.all(
      e.message.content.map(async (block) => {
        const call = String(block["tool_use_id"]);
        const task = current.tasks.get(call);
        current.tasks.delete(call);
        return task === undefined ? block : { ...block, content: await stopTask($, task, String(block["content"])) };
      }),
    );
    return next({ ...e, message: { ...e.message, content } });
  });

  on("command.run", async ($, e, next) => {
    if (e.command !== skill && e.command !== immediateCommand) return next(e);
    return { text: await talk($, e.args, isTyped(e.origin)), isTextDisplayOnly: true };
  });

  on("prompt.autocomplete", async ($, e, next) => {
    const { suggestions } = await next(e);
    const text = /^\/(?:panetalk:talk|talk|talk-now) +(.*)$/s.exec(e.text.slice(0, e.cursor))?.[1];
    const { completions = [] } = text === undefined ? {} : await callHub($, { do: "complete", text });
    const before = (text ?? "").length - e.token.length;
    return { suggestions: [...suggestions, ...completions.map(({ value, label, description }) => ({ text: value.slice(before), label, description }))] };
  });

  // The tools' MCP server cannot show the dialog that confirms a first contact.
  on("tool.run", { tool: sendingTools }, async ($, e) => {
    const { tool, tool_use_id: _id, agentId: _agent, requestMeta: _meta, ...input } = e;
    const result = await callWithDialogs($, { do: "tool", tool_name: tool, input });
    return result.failed ? { deny: result.text } : { result: result.text };
  });
};

// The parts of OpenCode's plugin API that are used here. Its own types are in a package that OpenCode does not ship.

export interface Model {
  providerID: string;
  modelID: string;
  variant?: string;
}

/** The settings that a user message carries for the turn that answers it. OpenCode uses those of the newest. */
export interface Mode {
  /** OpenCode's word for Build, Plan and the like. */
  agent: string;
  model?: Model;
  system?: string;
  format?: object;
}

export interface MessageInfo extends Mode {
  id: string;
  sessionID: string;
  role: "user" | "assistant";
  time: { created: number; completed?: number };
  parentID?: string;
  /** True for the answer that is a compaction's summary. */
  summary?: unknown;
  finish?: string;
  error?: { name: string; data?: { message?: string } };
}

/** Set on every part that panetalk stores: the ids of the mail in it. */
export interface MailMetadata {
  panetalk?: string[];
}

export interface Part {
  type: string;
  text?: string;
  /** Sent to the model, but not shown. */
  synthetic?: boolean;
  /** Shown, but not sent to the model. */
  ignored?: boolean;
  metadata?: MailMetadata;
  callID?: string;
  state?: { status: string; metadata?: MailMetadata };
}

export interface Message {
  info: MessageInfo;
  parts: Part[];
}

export interface SessionInfo {
  id: string;
  parentID?: string;
  directory: string;
  title: string;
  /** Set after /undo. The next message makes that final. */
  revert?: object;
}

export type Event =
  | { type: "session.status"; properties: { sessionID: string; status: { type: "idle" | "busy" | "retry" } } }
  | { type: "session.updated"; properties: { sessionID: string; info: SessionInfo } }
  | { type: "message.updated"; properties: { sessionID: string; info: MessageInfo } }
  | { type: "message.part.updated"; properties: { sessionID: string; part: Part } }
  | { type: "permission.asked"; properties: { sessionID: string; id: string; permission: string; patterns: string[] } }
  | { type: "question.asked"; properties: { sessionID: string; id: string; questions: { question: string }[] } }
  | {
      type: "permission.replied" | "question.replied" | "question.rejected";
      properties: { sessionID: string; requestID: string; reply?: string };
    };

type Call<Request, Result> = (request: Request & { throwOnError: true }) => Promise<{ data: Result }>;
type At = { path: { id: string }; query?: { directory?: string; limit?: number } };

export interface Client {
  session: {
    create: Call<{ body: object }, SessionInfo>;
    get: Call<At, SessionInfo>;
    update: Call<At & { body: { title: string } }, SessionInfo>;
    messages: Call<At, Message[]>;
    prompt: Call<At & { body: Mode & { variant?: string; parts: Part[]; noReply: boolean } }, Message>;
    abort: Call<At, boolean>;
  };
  app: { agents: Call<object, { name: string }[]> };
}

export interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
  args?: { filePath?: unknown };
}

export interface ToolResult {
  output?: string;
  metadata?: MailMetadata & { files?: { filePath: string; movePath?: string }[] };
}

export interface Tool {
  description: string;
  args: object;
  execute(args: unknown, context: { sessionID: string; abort: AbortSignal }): Promise<ToolResult>;
}

type Hook<Input, Output = unknown> = (input: Input, output: Output) => unknown;

export interface Hooks {
  tool: Record<string, Tool>;
  dispose: () => Promise<void>;
  config: Hook<{ command?: Record<string, { template: string; description?: string }> }>;
  event: Hook<{ event: Event }>;
  "tool.definition": Hook<{ toolID: string }, { jsonSchema?: object }>;
  "tool.execute.before": Hook<ToolCall>;
  "tool.execute.after": Hook<ToolCall, ToolResult | undefined>;
  "command.execute.before": Hook<{ command: string; sessionID: string; arguments: string }, { parts: Part[] }>;
  "chat.message": Hook<{ sessionID: string }, { message: MessageInfo; parts: Part[] }>;
  "experimental.chat.system.transform": Hook<{ sessionID?: string }, { system: string[] }>;
  "experimental.chat.messages.transform": Hook<object, { messages: Message[] }>;
  "experimental.session.compacting": Hook<{ sessionID: string }>;
  "experimental.text.complete": Hook<{ sessionID: string }, { text: string }>;
}

/** A UI element. */
export interface Renderable {
  parent: Renderable | null;
  isDestroyed: boolean;
  getChildren(): Renderable[];
  plainText?: string;
  traits?: { role?: string };
  /** Puts pasted text back where the prompt shows a summary of it. */
  getClipboardText?(text: string): string;
}

export interface ScreenAPI {
  route: { current: { name: string; params?: { sessionID?: string } }; navigate(name: string, params: object): void };
  state: { ready: boolean; provider: { id: string; name: string; models: Record<string, { name: string }> }[] };
  renderer: { currentFocusedRenderable: Renderable | null };
  keymap: { intercept(name: "key", handler: () => void, options: { priority: number }): () => void };
  lifecycle: { onDispose(end: () => void): void };
  ui: {
    toast(toast: { title: string; message: string }): void;
    dialog: { replace(draw: () => unknown, onClose: () => void): void; clear(): void; setSize(size: "xlarge"): void; open: boolean };
    DialogSelect(props: { title: string; options: { title: string; value: number }[]; onSelect(option: { value: number }): void }): unknown;
  };
}

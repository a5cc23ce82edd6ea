// The JSON protocol of `panetalk bridge`. The Go side is harness/bridge/protocol.go.

export const version = 2;

export type Priority = "interrupt" | "steering" | "advisory" | "info";

/** What a plugin reports. harness/engine/event.go says what each kind and field means. */
export interface Event {
  kind:
    | "started" | "prompt" | "turn-start" | "working" | "dialog" | "tools-finished" | "model-responded" | "failed"
    | "compacted" | "turn-ending" | "turn-ended" | "conversation-closed" | "update" | "mid-turn" | "can-wake";
  text?: string;
  typed?: boolean;
  error?: string;
  stopped?: boolean;
  no_mail_in_transit?: boolean;
  refused?: string[];
  ids?: string[];
  harness_queues_mail?: boolean;
  wake_only?: boolean;
  asks?: string;
  name?: string;
  title?: string;
  topic?: string;
  files?: string[];
  cwd?: string;
}

/** What a plugin is to do. */
export interface Action {
  mail: Mail[];
  interrupt: boolean;
  wake: boolean;
  /** A title for the harness's list of conversations, unless the person has named this one. Usually empty. */
  title: string;
  human: boolean;
  in_flight: string[] | null;
  /** To show to the person only: messages that the model has sent and they have not yet seen. */
  sent?: string;
  /** What the hub could not do. The other fields are still valid. */
  problem?: string;
}

/** A message's status in the conversation. */
export type Status = "absent" | "unsaved" | "unknown" | "pending" | "stored" | "summarized" | "read";

/** The state of the mailbox. If urgent is set, report "mid-turn" or "can-wake" as soon as either applies. */
export interface MailboxStatus {
  waiting: boolean;
  urgent: boolean;
}

export type Variables = Record<string, string>;

export interface Mail {
  id: string;
  from: string;
  place: string;
  priority: Priority;
  /** The hub's header and the quoted body, as the model gets them. */
  text: string;
}

export interface Tool {
  name: string;
  description: string;
  schema: object;
  read_only: boolean;
  /** Whether the tool starts a program, and so must never be pre-approved. */
  confirm: boolean;
}

export interface Handshake {
  env: Variables;
  tools: Tool[];
  guidance: string;
}

export interface Delivery {
  id: string;
  name: string;
  priority: Priority;
  outcome: string;
  note: string;
}

/** The result of a tool or of /talk. */
export interface Outcome {
  text: string;
  failed: boolean;
  /** The mail that text contains. */
  mail: Mail[];
  sent?: Delivery[];
  body?: string;
  /** Work for the model, such as a handover to write. */
  prompt?: string;
}

export interface Receipt {
  id: string;
  to: string;
  state: string;
  detail: string;
  problem: boolean;
}

/** Each call's arguments and result. */
export interface Calls {
  hello: [{ version: number; harness: string }, Handshake];
  attach: [{ conversation: string; cwd: string; can: string[]; provisional?: boolean }, Variables];
  ping: [object, void];
  report: [{ event: Event }, Action];
  found: [{ call: number; statuses: Record<string, Status> }, void];
  typed: [{ text: string }, boolean];
  tool: [{ name: string; arguments: object }, Outcome];
  command: [{ text: string; typed: boolean }, Outcome];
  complete: [{ text: string }, { value: string; label: string; description: string }[]];
  cancel: [{ call: number }, void];
  answer: [{ call: number; choice: number }, void];
}
export type Op = keyof Calls;

export type Notice =
  | { notice: "hint"; hint: MailboxStatus & { upgraded: boolean } }
  | { notice: "receipt"; receipt: Receipt }
  | { notice: "warning"; text: string };

export type Line =
  | Notice
  | { notice: "ping" }
  | { notice: "choose"; call: number; text: string; options: string[] }
  | { notice: "find"; call: number; ids: string[] }
  | { notice?: undefined; id: number; result: never; error?: { code: string; message: string } };

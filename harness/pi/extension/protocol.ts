// What `panetalk bridge` takes and gives. Its side is harness/bridge/protocol.go.

export const version = 1;

/** Most urgent first. */
const priorities = ["interrupt", "steering", "advisory", "info"] as const;
export type Priority = (typeof priorities)[number];

export function atLeast(priority: Priority | undefined, least: Priority): boolean {
  return priority !== undefined && priorities.indexOf(priority) <= priorities.indexOf(least);
}

export type State = "idle" | "busy" | "waiting";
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
}

export interface Greeting {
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
  /** The mail that the text holds. */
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
  hello: [{ version: number }, Greeting];
  attach: [{ conversation: string; cwd: string; can: string[] }, Variables];
  ping: [object, void];
  state: [{ state: State }, void];
  typed: [{ text: string }, boolean];
  prompt: [{ text: string; typed: boolean }, boolean];
  take: [{ least: Priority }, Mail[]];
  recover: [object, Mail[]];
  placed: [{ ids: string[] }, void];
  seen: [{ ids: string[] }, void];
  failed: [{ ids: string[]; text: string }, void];
  tool: [{ name: string; arguments: object }, Outcome];
  command: [{ text: string; typed: boolean }, Outcome];
  complete: [{ text: string }, { value: string; label: string; description: string }[]];
  cancel: [{ call: number }, void];
  answer: [{ call: number; choice: number }, void];
}
export type Op = keyof Calls;

export type News =
  | { event: "mail"; urgency?: Priority }
  | { event: "receipt"; receipt: Receipt }
  | { event: "warning"; text: string };

export type Line =
  | News
  | { event: "choose"; call: number; text: string; options: string[] }
  | { event: "outdated" }
  | { event?: undefined; id: number; result: never; error?: { code: string; message: string } };

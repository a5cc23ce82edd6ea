// Cancels the running tools for mail of the priority "interrupt".
//
// Pi's own abort acts like Esc: it ends the run and empties the person's queue. So bash and
// panetalk's tools are stopped one by one, and the run is ended only for a tool that goes on.

import type { ExtensionAPI, MessageEndEventResult, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import type { Mail } from "../../bridge/client/protocol.ts";
import { whyCancelled } from "../../bridge/client/text.ts";
import type { Prompts } from "./prompts.ts";
import { Shells } from "./shells.ts";
import type { Message } from "./transcript.ts";
import { showNote } from "./view.ts";

/** How long other tools have to end before their run is ended. */
const grace = 1000;

export class Interrupts {
  /** The mail for which tools are to be cancelled, until it goes in. */
  mail: Mail | undefined;
  private readonly pi: ExtensionAPI;
  private readonly prompts: Prompts;
  private readonly shells: Shells;
  /** The tool calls under way, and whether each is sure to stop without its run. */
  private readonly running = new Map<string, boolean>();
  private step = new AbortController();
  private cutAt: number | undefined;
  private abortedRun = false;

  constructor(pi: ExtensionAPI, prompts: Prompts) {
    this.pi = pi;
    this.prompts = prompts;
    this.shells = new Shells(pi);
    pi.on("turn_start", () => void ([this.step, this.cutAt] = [new AbortController(), undefined]));
    pi.on("tool_execution_start", (event) => void this.running.set(event.toolCallId, false));
    pi.on("tool_execution_end", (event) => void this.running.delete(event.toolCallId));
    pi.on("tool_call", () => (this.cut() ? { block: true, reason: `Not run: ${whyCancelled}` } : undefined));
    pi.on("tool_result", (event) => this.explain(event));
    pi.on("message_end", (event) => this.quieten(event.message));
    pi.on("agent_settled", () => {
      [this.abortedRun, this.cutAt] = [false, undefined];
      this.running.clear();
    });
  }

  /** The signal for a tool call that can be cancelled without ending the run. */
  signal(call: string, runSignal: AbortSignal | undefined): AbortSignal {
    this.running.set(call, true);
    return AbortSignal.any([this.step.signal, ...(runSignal ? [runSignal] : [])]);
  }

  /** Cancels this step's tools if an interrupt waits, and reports whether one does. */
  cut(): boolean {
    if (!this.mail || this.running.size === 0) return false;
    for (const call of this.shells.kill()) this.running.set(call, true);
    if (this.cutAt === undefined) {
      this.cutAt = performance.now();
      this.step.abort();
      showNote(this.pi, `interrupted by ${this.mail.from}`);
    } else if (!this.abortedRun && performance.now() - this.cutAt > grace && [...this.running.values()].includes(false)) {
      this.abortedRun = true;
      this.prompts.abortRun();
    }
    return true;
  }

  private explain(event: ToolResultEvent): ToolResultEventResult | undefined {
    if (this.cutAt === undefined || !event.isError) return undefined;
    const blame = /\s*Command (aborted|exited with code 137)$/;
    const output = event.content.map((part) => (part.type === "text" ? { ...part, text: part.text.replace(blame, "") } : part));
    const said = output.filter((part) => part.type !== "text" || part.text !== "");
    return { content: [...said, { type: "text", text: `(Cancelled: ${whyCancelled})` }], isError: false };
  }

  /** The call that an ended run never made is not the model's failure. */
  private quieten(message: Message): MessageEndEventResult | undefined {
    if (!this.abortedRun || message.role !== "assistant" || message.content.length > 0) return undefined;
    return { message: { ...message, stopReason: "stop", errorMessage: undefined } };
  }
}

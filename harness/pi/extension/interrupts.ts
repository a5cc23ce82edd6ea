// Cancels the running tools for mail of the priority "interrupt".
//
// Pi's own abort acts like Esc: it ends the run and empties the person's queue. So bash and
// panetalk's tools are stopped one by one, and the run is aborted only if another tool keeps running.

import type { ExtensionAPI, MessageEndEventResult, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import type { Mail } from "../../bridge/client/protocol.ts";
import { cancelReason } from "../../bridge/client/text.ts";
import type { Prompts } from "./prompts.ts";
import { Shells } from "./shells.ts";
import type { Message } from "./transcript.ts";
import { showNote } from "./view.ts";

/** How long other tools get to finish before their run is aborted. */
const gracePeriod = 1000;

export class Interrupts {
  /** The mail for which tools must be cancelled, until it is passed to Pi. */
  mail: Mail | undefined;
  private readonly pi: ExtensionAPI;
  private readonly prompts: Prompts;
  private readonly shells: Shells;
  /** The running tool calls, and whether each can be stopped without aborting the run. */
  private readonly running = new Map<string, boolean>();
  private step = new AbortController();
  private cancelledAt: number | undefined;
  private abortedRun = false;

  constructor(pi: ExtensionAPI, prompts: Prompts) {
    this.pi = pi;
    this.prompts = prompts;
    this.shells = new Shells(pi);
    pi.on("turn_start", () => void ([this.step, this.cancelledAt] = [new AbortController(), undefined]));
    pi.on("tool_execution_start", (event) => void this.running.set(event.toolCallId, false));
    pi.on("tool_execution_end", (event) => void this.running.delete(event.toolCallId));
    pi.on("tool_call", () => (this.cancelTools() ? { block: true, reason: `Not run: ${cancelReason}` } : undefined));
    pi.on("tool_result", (event) => this.explainCancellation(event));
    pi.on("message_end", (event) => this.hideAbortError(event.message));
    pi.on("agent_settled", () => {
      [this.abortedRun, this.cancelledAt] = [false, undefined];
      this.running.clear();
    });
  }

  /** The signal for a tool call that can be cancelled without ending the run. */
  signal(call: string, runSignal: AbortSignal | undefined): AbortSignal {
    this.running.set(call, true);
    return AbortSignal.any([this.step.signal, ...(runSignal ? [runSignal] : [])]);
  }

  /** Cancels this step's tools if an interrupt is pending, and returns whether one is. */
  cancelTools(): boolean {
    if (!this.mail || this.running.size === 0) return false;
    for (const call of this.shells.kill()) this.running.set(call, true);
    if (this.cancelledAt === undefined) {
      this.cancelledAt = performance.now();
      this.step.abort();
      showNote(this.pi, `interrupted by ${this.mail.from}`);
    } else if (!this.abortedRun && performance.now() - this.cancelledAt > gracePeriod && [...this.running.values()].includes(false)) {
      this.abortedRun = true;
      this.prompts.abortRun();
    }
    return true;
  }

  private explainCancellation(event: ToolResultEvent): ToolResultEventResult | undefined {
    if (this.cancelledAt === undefined || !event.isError) return undefined;
    const abortMessage = /\s*Command (aborted|exited with code 137)$/;
    const output = event.content.map((part) => (part.type === "text" ? { ...part, text: part.text.replace(abortMessage, "") } : part));
    const nonEmpty = output.filter((part) => part.type !== "text" || part.text !== "");
    return { content: [...nonEmpty, { type: "text", text: `(Cancelled: ${cancelReason})` }], isError: false };
  }

  /** Aborting a run leaves an error for a model call that was never made. That is not the model's failure, so it is hidden. */
  private hideAbortError(message: Message): MessageEndEventResult | undefined {
    if (!this.abortedRun || message.role !== "assistant" || message.content.length > 0) return undefined;
    return { message: { ...message, stopReason: "stop", errorMessage: undefined } };
  }
}

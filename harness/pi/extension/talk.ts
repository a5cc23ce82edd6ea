// Carries the model's tools and the person's /talk to the bridge, and its questions back to the person.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Activity } from "./activity.ts";
import { distinct, failure } from "../../bridge/client/text.ts";
import type { Interrupts } from "./interrupts.ts";
import type { Keyboard } from "./keyboard.ts";
import type { Connection } from "../../bridge/client/connection.ts";
import type { Delivery } from "./delivery.ts";
import type { Greeting, Outcome, Receipt } from "../../bridge/client/protocol.ts";
import { cueEntry } from "./transcript.ts";
import { showCommand, showReceipt, toolRenderers } from "./view.ts";

/** A dialog takes the keyboard, so one that the model causes waits for a pause in the person's typing. */
const typingPause = 1500;

export interface Parts {
  connection: Connection;
  activity: Activity;
  keyboard: Keyboard;
  delivery: Delivery;
  interrupts: Interrupts;
}

export class Talk {
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly parts: Parts;
  private dialogs: Promise<unknown> = Promise.resolve();
  private declared = "";
  private commands: Promise<unknown> = Promise.resolve();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, parts: Parts) {
    this.pi = pi;
    this.ctx = ctx;
    this.parts = parts;
  }

  /** Declares the tools, and again only if an upgrade has changed them. */
  declare({ tools, guidance }: Greeting): void {
    const declaration = JSON.stringify([tools, guidance]);
    if (declaration === this.declared) return;
    this.declared = declaration;
    for (const { name, description, schema, read_only: readOnlyHint } of tools) {
      this.pi.registerTool({
        name,
        label: name,
        description,
        parameters: schema,
        annotations: { readOnlyHint },
        promptGuidelines: [guidance],
        execute: async (call, params, signal) => {
          const outcome = await this.tool(name, params, this.parts.interrupts.signal(call, signal));
          return { content: [{ type: "text", text: outcome.text }], details: { panetalkMail: outcome.mail.map((mail) => mail.id) } };
        },
        ...toolRenderers(name),
      });
    }
  }

  command(text: string): Promise<void> {
    const done = this.run(text);
    this.commands = Promise.allSettled([this.commands, done]).then(() => undefined);
    return done;
  }

  /** A quick reader's receipt can overtake the answer to /talk, and must not be shown above its message. */
  receipt(receipt: Receipt): void {
    this.commands.then(() => showReceipt(this.pi, receipt)).catch(() => {});
  }

  private async run(text: string): Promise<void> {
    const { connection, keyboard, activity } = this.parts;
    const line = `/talk ${text}`.trim();
    const typed = keyboard.typedCommand(line);
    void connection.connect();
    try {
      const outcome = await connection.call("command", { text, typed }, { choose: (...question) => this.choose(0, ...question) });
      showCommand(this.pi, line, outcome);
      if (outcome.prompt) activity.talkPrompts.push(cueEntry(outcome.prompt));
    } catch (error) {
      showCommand(this.pi, line, failure(error));
    }
  }

  private async tool(name: string, params: unknown, signal: AbortSignal): Promise<Outcome> {
    const { connection, delivery } = this.parts;
    // The key makes it safe for the connection to repeat the call when a bridge dies under it.
    const call = { name, arguments: Object.assign({ key: randomUUID() }, params) };
    void connection.connect();
    const outcome = await connection
      .call("tool", call, { signal, choose: (...question) => this.choose(typingPause, ...question) })
      .catch(failure);
    if (outcome.failed) throw new Error(outcome.text);
    delivery.inResult(outcome.mail);
    return outcome;
  }

  /** Shows one dialog at a time. */
  private choose(pause: number, title: string, options: string[], signal: AbortSignal): Promise<number> {
    const { keyboard, activity } = this.parts;
    const ask = async () => {
      while (keyboard.quietFor() < pause) await sleep(pause / 10, undefined, { signal });
      const numbered = distinct(options);
      // herdr's own extension listens for this, and shows the pane as blocked.
      this.pi.events.emit("herdr:blocked", { active: true, label: title });
      const choice = await this.ctx.ui
        .select(title, numbered, { signal })
        .finally(() => this.pi.events.emit("herdr:blocked", { active: false }));
      // The hub must hear that the dialog is over before the answer can begin a turn, or "idle" would end it.
      await sleep(0);
      await activity.report();
      return choice === undefined ? -1 : numbered.indexOf(choice);
    };
    const answer = this.dialogs.then(ask, ask);
    this.dialogs = answer;
    return answer;
  }
}

// Follows each message from the hub into the conversation, and gives the receipts that Pi can prove.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Link } from "./link.ts";
import { atLeast, type Mail, type Priority } from "./protocol.ts";
import { completes, isStored, mailEntered, mailEntry, mailIn, type Message } from "./transcript.ts";

/** held: taken from the hub. given: passed to Pi. placed: in the file. read: and the hub is yet to hear. */
type Stage = "held" | "given" | "placed" | "read";

export class Mailroom {
  private readonly sessions: ExtensionContext["sessionManager"];
  private readonly link: Link;
  private readonly items = new Map<string, { mail: Mail; stage: Stage }>();
  /** The unread mail in the latest model call, and why that call failed. */
  private carried: string[] = [];
  private failure: string | undefined;
  /** Mail that this run puts back before the model, as it left the context unread. */
  private readonly restored = new Map<string, Mail>();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, link: Link) {
    this.sessions = ctx.sessionManager;
    this.link = link;
    pi.on("context", (event) => this.beforeCall(event.messages));
    pi.on("message_end", (event) => this.afterCall(event.message));
    pi.on("agent_settled", (event) => this.afterRun(event.aborted));
  }

  /** Takes mail from the hub. It is held until Pi is at a point where nothing can drop it. */
  async fetch(least: Priority): Promise<void> {
    this.track(await this.link.call("take", { least }), "held");
  }

  held(least: Priority): Mail[] {
    return this.at("held").filter((mail) => atLeast(mail.priority, least));
  }

  /** Returns the held mail, which the caller must pass to Pi before anything else runs. */
  give(least: Priority): Mail[] {
    const due = this.held(least);
    if (due.length === 0) return [];
    const entered = mailEntered(this.sessions);
    this.move(due, "given");
    return due.filter((mail) => !entered.has(mail.id));
  }

  /** Notes mail that is on its way in as a tool's result. */
  inResult(mail: Mail[]): void {
    this.move(mail, "given");
  }

  /**
   * Takes over what an earlier bridge, or an earlier Pi, left unfinished. Returns
   * the mail that is in the conversation unread, and that this Pi did not put there.
   */
  recover(unsettled: Mail[]): Mail[] {
    this.move(this.at("placed"), "given"); // the receipt may have died with the bridge
    const entered = mailEntered(this.sessions);
    const unknown = unsettled.filter((mail) => !this.items.has(mail.id));
    const unread = unknown.filter((mail) => entered.get(mail.id)?.read === false);
    this.move(unread, "given");
    this.move(unknown.filter((mail) => entered.get(mail.id)?.read), "read");
    this.track(unknown, "held");
    return unread;
  }

  /** Gives the receipts that are due. Those that do not arrive are found again by recover. */
  confirm(): void {
    const [given, read] = [this.at("given"), this.at("read")];
    if (given.length + read.length === 0 || !isStored(this.sessions)) return;
    const entered = mailEntered(this.sessions);
    const placed = given.filter((mail) => entered.has(mail.id));
    this.move(placed, "placed");
    for (const mail of read) this.items.delete(mail.id);
    if (placed.length > 0) this.link.call("placed", { ids: ids(placed) }).catch(() => {});
    if (read.length > 0) this.link.call("seen", { ids: ids(read) }).catch(() => this.track(read, "read"));
  }

  private beforeCall(messages: Message[]): { messages: Message[] } | undefined {
    this.confirm();
    const unread = [...this.at("given"), ...this.at("placed")];
    this.carried = [];
    if (unread.length + this.restored.size === 0) return undefined;
    const present = new Set(messages.flatMap(mailIn));
    for (const mail of this.at("placed")) {
      if (!present.has(mail.id)) this.restored.set(mail.id, mail);
    }
    this.carried = ids(unread).filter((id) => present.has(id) || this.restored.has(id));
    if (this.restored.size === 0) return undefined;
    // A compaction summed it up, or /tree left it behind. A summary is not the message.
    const back = [...this.restored.values()].map((mail): Message => ({ role: "custom", timestamp: 0, ...mailEntry(mail) }));
    return { messages: messages.toSpliced(messages.findIndex((m) => m.role === "compactionSummary") + 1, 0, ...back) };
  }

  private afterCall(message: Message): void {
    if (message.role !== "assistant") return;
    this.failure = message.stopReason === "error" ? (message.errorMessage ?? "the model call failed") : undefined;
    if (!completes(message)) return;
    for (const id of this.carried.splice(0)) {
      const item = this.items.get(id);
      if (item) item.stage = "read";
    }
    this.confirm();
  }

  /** Only now is a failure final: until Pi settles it may retry. */
  private afterRun(aborted: boolean): void {
    this.confirm();
    if (this.failure !== undefined && !aborted && this.carried.length > 0) {
      this.link.call("failed", { ids: this.carried, text: this.failure }).catch(() => {});
    }
    [this.carried, this.failure] = [[], undefined];
    this.restored.clear();
    const given = this.at("given");
    if (given.length === 0) return;
    const entered = mailEntered(this.sessions);
    this.move(given.filter((mail) => !entered.has(mail.id)), "held"); // another extension dropped it
  }

  private at(stage: Stage): Mail[] {
    return [...this.items.values()].filter((item) => item.stage === stage).map((item) => item.mail);
  }

  private move(all: Mail[], stage: Stage): void {
    for (const mail of all) this.items.set(mail.id, { mail, stage });
  }

  private track(all: Mail[], stage: Stage): void {
    this.move(all.filter((mail) => !this.items.has(mail.id)), stage);
  }
}

function ids(all: Mail[]): string[] {
  return all.map((mail) => mail.id);
}

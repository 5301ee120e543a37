// The way to Wince that an app's options describe.

import { resolve } from "node:path";
import { type Call, type Message, type ReplyTo, type Request, send } from "../shared/relay.ts";
import { own } from "./approval.ts";
import type { ToolCall } from "./history.ts";
import type { WinceOptions } from "./public.ts";

const KINDS = ["read", "write", "exec", "db"];
const LEVELS = ["off", "watch", "ask", "auto", "ultra"];
const warned = new Set<string>();

export class Link {
  readonly options: WinceOptions;
  readonly #cwd: string;
  readonly #env: Record<string, string | undefined>;

  constructor(options: WinceOptions) {
    const { session, kinds, level, small, cwd, env } = options;
    for (const [name, kind] of Object.entries(kinds ?? {})) check(`the kind of ${name}`, kind, KINDS);
    check("`level`", level, LEVELS);
    if (session !== undefined && (typeof session !== "string" || !session)) {
      throw new TypeError("Wince: `session` is empty or not text. Give the conversation's id, or leave it out.");
    }
    this.options = options;
    this.#cwd = resolve(cwd ?? "");
    this.#env = {
      ...env,
      ...(level && { WINCE_LEVEL: level }),
      ...(small && { WINCE_TIER_SMALL: typeof small === "string" ? small : small.modelId }),
    };
  }

  send<Sent extends Message>(session: string, message: Sent): Promise<ReplyTo<Sent["type"]> | undefined> {
    const request: Request = { host: "ai-sdk", session, cwd: this.#cwd, ...message };
    return send(request, { env: this.#env }) as Promise<ReplyTo<Sent["type"]> | undefined>;
  }

  described({ toolCallId, toolName, input }: ToolCall): Call {
    return { call_id: toolCallId, tool: toolName, input, kind: own(this.options.kinds, toolName) };
  }

  tell(notice: string): void {
    if (!notice) return;
    if (this.options.onNotice) this.options.onNotice(notice);
    else console.warn(notice);
  }

  /** For what is true of the whole app. A server would otherwise log it for each conversation. */
  tellOfApp(notice: string): void {
    if (this.options.onNotice || !warned.has(notice)) this.tell(notice);
    warned.add(notice);
  }
}

function check(what: string, value: string | undefined, known: string[]): void {
  if (value !== undefined && !known.includes(value)) {
    throw new TypeError(`Wince: ${what} is ${JSON.stringify(value)}. Use one of ${known.join(", ")}.`);
  }
}

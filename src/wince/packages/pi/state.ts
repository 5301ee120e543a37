import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Request, send } from "../shared/relay.ts";
import { joinFamily, type Parent } from "./family.ts";
import { Questions } from "./questions.ts";
import type { Settings } from "./settings.ts";
import { tell } from "./text.ts";

export interface EffortSwitch {
  on: boolean;
  /** `default`, `command`, `flag`, or the source that Wince's settings name. */
  source: string;
}

export interface EffortDecision {
  score: number;
  requested: string;
  /** The level that pi was left with. */
  applied: string;
  clamped: boolean;
  classifier: string;
  model: string;
}

/** What the parts of the package share. pi makes a new one for each session. */
export class State {
  session = "";
  cwd = process.cwd();
  /** `/wince effort on|off` sets this, with the source `command`, which nothing else overrides. */
  effort: EffortSwitch = { on: true, source: "default" };
  lastEffort: EffortDecision | undefined;
  /** What classified the last turn of `wince/auto`. */
  lastBackend: string | undefined;
  /** As of the last prompt, unless Wince has never answered. */
  settings: Settings | undefined;
  /** From pi's logins, by variable. They go with each request, and never into `process.env`, which commands inherit. */
  keys: Record<string, string> = {};
  /** Resolves once the first settings are in and the tools are registered. It never rejects. */
  settled: Promise<void> = Promise.resolve();
  readonly questions: Questions = new Questions(this);

  /** Set in a pi that an agent started. Its requests go to that agent's session, which holds the rules and scope. */
  parent: Parent | undefined;
  /** The work in hand: the latest prompt, with any steering since. */
  prompt = "";
  hasRouted = false;
  readonly unstoredReminders = new Set<string>();
  /** What Wince has to know before any later request, though pi does not wait for it. */
  underway: Promise<unknown> = Promise.resolve();
  readonly #told = new Set<string>();

  /** One of the requests in `hosts/wire.py`. It never throws, and gives nothing where Wince did not answer. */
  async send<Reply extends object>(
    type: string,
    fields: object = {},
    signal?: AbortSignal,
    env?: Record<string, string>,
  ): Promise<Reply | undefined> {
    await this.underway;
    const { session, cwd, parent } = this;
    const origin = parent ? { session: parent.session, agent: session, within: parent.cwd } : { session };
    const request = { host: "pi", type, cwd, ...origin, ...fields } as Request;
    return send(request, { signal, env: { ...this.keys, ...env } }) as Promise<Reply | undefined>;
  }

  warnOnce(ctx: ExtensionContext, text: string | undefined): void {
    if (!text || this.#told.has(text)) return;
    tell(ctx, text, "warning");
    this.#told.add(text);
  }
}

export function registerState(pi: ExtensionAPI, state: State): void {
  pi.on("session_start", (_event, ctx) => {
    state.session = ctx.sessionManager.getSessionId();
    state.cwd = ctx.cwd;
    state.parent = joinFamily(ctx);
  });
}

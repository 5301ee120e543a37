import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { send } from "../shared/relay.ts";
import { Questions } from "./questions.ts";
import type { Settings } from "./settings.ts";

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

  /** One of the requests in `hosts/wire.py`. It never throws, and gives nothing where Wince did not answer. */
  send<Reply extends object>(type: string, fields: object = {}, signal?: AbortSignal): Promise<Reply | undefined> {
    const request = { wince: 1, host: "pi", type, session: this.session, cwd: this.cwd, ...fields };
    return send(request, { env: this.keys, signal }) as Promise<Reply | undefined>;
  }
}

export function registerState(pi: ExtensionAPI, state: State): void {
  pi.on("session_start", (_event, ctx: ExtensionContext) => {
    state.session = ctx.sessionManager.getSessionId();
    state.cwd = ctx.cwd;
  });
}

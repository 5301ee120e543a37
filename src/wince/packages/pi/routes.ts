// Asks Wince how much model a prompt needs, for both the thinking level and `wince/auto`.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ReplyTo, Route } from "../shared/relay.ts";
import { textOf } from "./messages.ts";
import type { State } from "./state.ts";

export const EFFORT_FLAG = "wince-effort";
/** A prompt on pi's command line arrives while the daemon and its model are still loading. */
const FIRST_DEADLINE_SECONDS = 4;

/** Settles the switch: the command outranks the flag, and the flag the settings. */
export function isEffortOn(pi: ExtensionAPI, state: State): boolean {
  const [flag, { settings, effort }] = [pi.getFlag(EFFORT_FLAG), state];
  if (effort.source === "command") return effort.on;
  if (flag === "on" || flag === "off") state.effort = { on: flag === "on", source: "flag" };
  else if (settings) state.effort = { on: settings.values.effort === true, source: String(settings.sources.effort) };
  return state.effort.on;
}

export async function routeOf(state: State, ctx: ExtensionContext, fields: object): Promise<Route | undefined> {
  const isShort = Number(state.settings?.values.deadline) < FIRST_DEADLINE_SECONDS;
  const env = isShort && !state.hasRouted ? { WINCE_DEADLINE: String(FIRST_DEADLINE_SECONDS) } : undefined;
  state.hasRouted = true;
  const said = ctx.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? [entry.message] : []));
  // A child's task is its own, and must not displace the decision that its parent holds.
  const turn = { session: state.session, text: state.prompt, proposal: textOf(said.at(-1)?.content ?? "") };
  const reply = await state.send<ReplyTo<"route">>("route", { ...turn, ...fields }, ctx.signal, env);
  for (const warning of reply?.route?.warnings ?? []) state.warnOnce(ctx, `Wince: ${warning}`);
  return reply?.route ?? undefined;
}

/** The entry is stored with the session, and never sent to the model. */
export function audit(pi: ExtensionAPI, state: State, { effort }: Route, applied: string, model: string): void {
  const { score, requested, classifier } = effort;
  state.lastEffort = { score, requested, applied, clamped: applied !== requested, classifier, model };
  pi.appendEntry("wince-effort", state.lastEffort);
}

export function nameOf(model: { provider: string; id: string }): string {
  return `${model.provider}/${model.id}`;
}

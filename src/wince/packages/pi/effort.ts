// Sets the thinking level for each prompt. The model stays the user's.

import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { AUTO } from "./auto.ts";
import { audit, EFFORT_FLAG, isEffortOn, nameOf, routeOf } from "./routes.ts";
import type { State } from "./state.ts";

type Level = ReturnType<ExtensionAPI["getThinkingLevel"]>;

export function registerEffort(pi: ExtensionAPI, state: State): void {
  let borrowed: { users: Level; ours: Level } | undefined;
  let fitted = "";

  /** The level that the user last chose, which pi does not keep apart from ours. */
  function usersLevel(): Level {
    const level = pi.getThinkingLevel();
    return level === borrowed?.ours ? borrowed.users : level;
  }

  function giveBack(): void {
    if (borrowed) pi.setThinkingLevel(usersLevel());
    borrowed = undefined;
  }

  // A boolean flag would swallow the prompt that follows it.
  pi.registerFlag(EFFORT_FLAG, {
    type: "string",
    description: "on or off: let Wince set each prompt's thinking level",
  });

  pi.on("session_start", (_event, ctx) => {
    const flag = pi.getFlag(EFFORT_FLAG);
    if (flag !== undefined && flag !== "on" && flag !== "off") {
      state.warnOnce(ctx, `Wince: --${EFFORT_FLAG} ${JSON.stringify(flag)} is ignored; use on or off.`);
    }
    const isAuto = ctx.model && nameOf(ctx.model) === AUTO;
    state.settled = state.settled
      .then(() => void ((isEffortOn(pi, state) || isAuto) && state.send("warm")))
      .catch(() => {}); // the session ended meanwhile
  });

  async function fit(ctx: ExtensionContext): Promise<void> {
    fitted = state.prompt;
    if (!ctx.model) return;
    const model = nameOf(ctx.model);
    if (model === AUTO) return giveBack();
    const fields = { previous_model: model, levels: { [model]: getSupportedThinkingLevels(ctx.model) } };
    const route = isEffortOn(pi, state) && (await routeOf(state, ctx, fields));
    if (!route) return giveBack();
    const users = usersLevel();
    pi.setThinkingLevel(route.effort.level as Level);
    borrowed = { users, ours: pi.getThinkingLevel() };
    audit(pi, state, route, borrowed.ours, model);
  }

  pi.on("before_agent_start", (event, ctx) => (event.messageType === "custom" ? undefined : fit(ctx)));
  // A queued message starts no run of its own.
  pi.on("message_end", async (_event, ctx) => {
    if (fitted !== state.prompt) await fit(ctx);
  });
}

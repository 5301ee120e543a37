// The virtual model `wince/auto`. A request ends in an error if `route` throws, so it always finds some model.

import {
  type Api,
  clampThinkingLevel,
  getSupportedThinkingLevels,
  type Message,
  type Model,
  type ModelThinkingLevel,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext, ModelRoute, ModelRouteRequest } from "@earendil-works/pi-coding-agent";
import type { FinishedCall, ReplyTo } from "../shared/relay.ts";
import { textOf } from "./messages.ts";
import { audit, isEffortOn, nameOf, routeOf } from "./routes.ts";
import type { State } from "./state.ts";

export const AUTO = "wince/auto";
const VIRTUAL_API = "pi-virtual";
const TIERS = ["small", "mid", "frontier"];
const CATALOG_MS = 1_000;

/** What pi keeps for us on the session's branch. A small step only borrows another model. */
interface Turn {
  model: string;
  thinkingLevel: ModelThinkingLevel;
}

type Request = ModelRouteRequest<Turn>;

export function registerAuto(pi: ExtensionAPI, state: State): void {
  async function newTurn(request: Request, ctx: ExtensionContext): Promise<ModelRoute<Turn>> {
    const router = state.settings?.values.router;
    const tiers = tiersOf(ctx);
    const previous = find(request.state?.model, ctx) ?? request.previous?.model;
    const reachable = [...tiers.values(), ...(previous ? [[nameOf(previous), previous] as const] : [])];
    const native = router === "local" ? undefined : await decisionModel(ctx);
    if (!native && router === "native") {
      state.warnOnce(
        ctx,
        "Wince: pi lists no llama.cpp decision model, so the local one routes. Load one with /llama.",
      );
    }
    const fields = {
      picks_model: true,
      native,
      thinking: request.thinkingLevel,
      previous_model: previous && nameOf(previous),
      levels: Object.fromEntries(reachable.map(([name, model]) => [name, getSupportedThinkingLevels(model)])),
    };
    const route = await routeOf(state, ctx, fields);
    const model = find(route?.model, ctx) ?? tiers.get("mid")?.[1] ?? previous ?? anyModel(ctx);
    const setsEffort = route && isEffortOn(pi, state);
    const thinkingLevel = setsEffort ? (route.effort.level as ModelThinkingLevel) : request.thinkingLevel;
    if (setsEffort) audit(pi, state, route, clampThinkingLevel(model, thinkingLevel), nameOf(model));
    state.lastBackend = route && !route.fallback ? backendOf(route.effort.classifier) : "none, so mid";
    return { model, thinkingLevel, state: { model: nameOf(model), thinkingLevel } };
  }

  /** For each tier that names a model which pi can use: that name, and the model. */
  function tiersOf(ctx: ExtensionContext) {
    const tiers = new Map<string, readonly [string, Model<Api>]>();
    const named = TIERS.map((tier) => [tier, String(state.settings?.values[`tier_${tier}`] ?? "")] as const);
    for (const [tier, name] of named) {
      const model = find(name, ctx);
      if (model) tiers.set(tier, [name, model]);
      else if (name)
        state.warnOnce(ctx, `Wince: pi cannot use ${name}, your \`tier_${tier}\`. See \`pi --list-models\`.`);
    }
    if (state.settings && !named.some(([, name]) => name)) {
      const keys = "`tier_small`, `tier_mid` and `tier_frontier`";
      state.warnOnce(ctx, `Wince: ${AUTO} stays on one model until ${keys} name some in Wince's config.toml.`);
    }
    return tiers;
  }

  function anyModel(ctx: ExtensionContext): Model<Api> {
    const { defaultProvider, defaultModel } = pi.getSettings();
    const model = find(`${defaultProvider}/${defaultModel}`, ctx) ?? usable(ctx)[0];
    if (!model) throw new Error(`${AUTO} has no model to route to. Add one with /login.`);
    return model;
  }

  async function smallStep(request: Request, ctx: ExtensionContext): Promise<Model<Api> | undefined> {
    const fields = { session: state.session, text: state.prompt, ...callsIn(request.messages) };
    return find((await state.send<ReplyTo<"step">>("step", fields, request.signal))?.model, ctx);
  }

  pi.registerVirtualModel<Turn>({
    provider: "wince",
    id: "auto",
    name: "Wince: a model for each turn",
    thinkingLevels: ["off", "minimal", "low", "medium", "high", "xhigh", "max"],
    async route(request, ctx) {
      const { reason, state: turn, previous, failed } = request;
      if (reason === "direct") {
        const model = tiersOf(ctx).get("mid")?.[1] ?? previous?.model ?? anyModel(ctx);
        return { model, thinkingLevel: request.thinkingLevel };
      }
      const held = find(turn?.model, ctx);
      if (reason === "user" || !turn || !held) return newTurn(request, ctx);
      const small = state.settings?.values.level === "ultra" && !failed ? await smallStep(request, ctx) : undefined;
      return { model: small ?? held, thinkingLevel: turn.thinkingLevel };
    },
  });
}

function usable(ctx: ExtensionContext): Model<Api>[] {
  return ctx.modelRegistry.getAvailable().filter(({ api }) => api !== VIRTUAL_API);
}

/** A name is `provider/id`, or an id alone, as the other hosts take it. */
function find(name: string | null | undefined, ctx: ExtensionContext): Model<Api> | undefined {
  const models = name ? usable(ctx) : [];
  return models.find((model) => nameOf(model) === name) ?? models.find(({ id }) => id === name);
}

/** Wince asks it directly, since pi's `classify` drops the distribution of a score. */
async function decisionModel(ctx: ExtensionContext) {
  try {
    const signal = AbortSignal.timeout(CATALOG_MS);
    const listed = await ctx.modelRegistry.getAvailableOfType("classifier", "llama.cpp", { signal });
    const model = listed.find(({ api }) => api === "typesafe-system-one");
    const auth = model && (await ctx.modelRegistry.getProviderAuth(model.provider))?.auth;
    return model && { id: model.id, url: auth?.baseUrl ?? model.baseUrl, key: auth?.apiKey };
  } catch {
    return undefined;
  }
}

function backendOf(classifier: string): string {
  return classifier.startsWith("systemone:") ? `native (${classifier.replace("systemone:", "")})` : classifier;
}

/** The calls since the prompt. Reminders have the user's role too, so the turn is taken from the last full reply. */
function callsIn(messages: readonly Message[]): { calls: FinishedCall[]; fresh: number } {
  const inputs = new Map<string, unknown>();
  let calls: FinishedCall[] = [];
  let fresh = 0;
  for (const message of messages) {
    if (message.role === "assistant") {
      const made = message.content.filter((block) => block.type === "toolCall");
      for (const { id, arguments: input } of made) inputs.set(id, input);
      fresh = made.length;
      if (!fresh) calls = [];
    } else if (message.role === "toolResult") {
      const { toolCallId: call_id, toolName: tool, isError: failed } = message;
      calls.push({ call_id, tool, input: inputs.get(call_id), output: textOf(message.content), failed });
    }
  }
  return { calls, fresh };
}

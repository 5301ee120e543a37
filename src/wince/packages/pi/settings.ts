// Wince's settings as Python reads them, and the keys that pi lends for the hosted models that they name.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { State } from "./state.ts";

export interface Login {
  /** pi's name for the provider. */
  id: string;
  /** The variables that take its key and, if it has one, its account. */
  key: string;
  account: string;
  chosen: boolean;
}

/** The reply of `hosts/pi_settings.py`. */
export interface Settings {
  values: Record<string, string | number | boolean | string[]>;
  sources: Record<string, string>;
  warnings: string[];
  logins: Login[];
}

/** A daemon that is only starting may miss the first deadline. */
const FIRST_TRIES = 2;

/** pi's start does not wait for the settings. A prompt does, and reads them afresh. */
export function registerSettings(pi: ExtensionAPI, state: State): void {
  pi.on("session_start", (_event, ctx) => {
    state.settled = refresh(state, ctx, FIRST_TRIES);
  });
  pi.on("input", async (_event, ctx) => {
    await state.settled;
    await refresh(state, ctx);
  });
}

export async function refresh(state: State, ctx: ExtensionContext, tries = 1): Promise<void> {
  try {
    let settings: Settings | undefined;
    for (let left = tries; left > 0 && !settings?.values; left--) settings = await state.send<Settings>("settings");
    if (settings?.values) state.settings = settings;
    const chosen = state.settings?.logins.filter((login) => login.chosen) ?? [];
    state.keys = Object.assign({}, ...(await Promise.all(chosen.map((login) => borrowed(login, ctx)))));
  } catch {
    // The session ended meanwhile.
  }
}

/** A subscription's token is no API key, and stays with pi. */
export function lends(id: string, ctx: ExtensionContext): boolean {
  const registry = ctx.modelRegistry;
  const [model] = registry.getModelsOfType("chat", id);
  const subscribed = model && registry.isUsingOAuth(model) && registry.getProvider(id)?.auth.oauth?.isSubscription;
  return registry.getProviderAuthStatus(id).configured && !subscribed;
}

async function borrowed(login: Login, ctx: ExtensionContext): Promise<Record<string, string>> {
  if (!lends(login.id, ctx)) return {};
  const found = await ctx.modelRegistry.getProviderAuth(login.id).catch(() => undefined);
  const [key, account] = [found?.auth.apiKey, found?.env?.[login.account]];
  return key ? { [login.key]: key, ...(account && { [login.account]: account }) } : {};
}

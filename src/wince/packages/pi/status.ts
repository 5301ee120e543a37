// What `/wince` and the banner say.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import catalog from "./catalog.json" with { type: "json" };
import { isEffortOn } from "./routes.ts";
import type { State } from "./state.ts";
import { duration, plain } from "./text.ts";
import { option, TWIN } from "./tools.ts";

const LABEL = 13;

export function banner({ settings }: State): string | undefined {
  if (!settings?.values.pi_banner) return undefined;
  const { level, model } = settings.values;
  return plain(`Wince: level ${level}, model ${model}. /wince shows more, and pi_banner = false hides this line.`);
}

export function status(pi: ExtensionAPI, state: State, ctx: ExtensionContext): string {
  const { settings, lastEffort, lastBackend, keys } = state;
  if (!settings) return "Wince is not installed, or gave no answer. Run `wince doctor`, or `wince init --pi`.";
  const unlisted = new Set(Object.keys(settings.values));
  const from = (source: string | undefined) => `(${source?.replace(`${process.env.HOME}/`, "~/")})`;
  const setting = (key: string) => {
    unlisted.delete(key);
    return `${key} = ${String(settings.values[key]) || "none"} ${from(settings.sources[key])}`;
  };
  const lent = settings.logins.filter((login) => login.chosen && login.key in keys).map((login) => login.id);
  const [exposure, mcp] = [option(pi, state, "pi_exposure"), option(pi, state, "pi_mcp")];
  const offered = pi.getAllTools().find((tool) => tool.namespace?.name === catalog.namespace.name)?.exposure;
  const twins = pi.getAllTools().filter((tool) => tool.name.startsWith(TWIN)).length;
  const onOff = (on: unknown) => (on ? "on" : "off");
  const selected = ctx.model?.provider === "wince";
  for (const key of ["effort", "pi_exposure", "pi_mcp"]) unlisted.delete(key);

  const rows: Record<string, string[]> = {
    model: [setting("model"), setting("timeout"), ...lent.map((id) => `key from pi's login for ${id}`)],
    exposure: [
      `${exposure.value} ${from(exposure.source)}`,
      ...(offered === exposure.value
        ? []
        : [offered ? `${offered} until /reload` : "pi's options leave the tools out"]),
    ],
    tool_search: [onOff(pi.getActiveTools().includes("tool_search"))],
    codemode: [onOff(pi.getActiveTools().includes("codemode"))],
    MCP: [`${onOff(mcp.value)} for this session ${from(mcp.source)}`, twins ? `${twins} tools` : "not connected"],
    router: [
      setting("router"),
      `wince/auto is ${selected ? "selected" : "not selected"}`,
      `last back end: ${lastBackend ?? "none yet"}`,
    ],
    tiers: ["tier_small", "tier_mid", "tier_frontier"].map(setting),
    guard: ["level", "mode", "guard_model"].map(setting),
    gates: ["injection_guard", "scope_lock", "principles_review"].map(setting),
    effort: [
      `${onOff(isEffortOn(pi, state))} ${from(state.effort.source)}`,
      setting("effort_floor"),
      setting("effort_ceiling"),
    ],
    "last effort": lastEffort
      ? [
          lastEffort.clamped ? `${lastEffort.applied}, clamped from ${lastEffort.requested}` : lastEffort.applied,
          `score ${lastEffort.score.toFixed(2)}`,
          `by ${lastEffort.classifier}`,
        ]
      : ["none yet"],
  };
  const changed = [...unlisted].filter((key) => settings.sources[key] !== "default").map(setting);
  rows.settings = [...changed, "all others have their defaults"];
  const calls = [...state.questions.times].map(([name, times]) => `${name}: ${summary(times)}`);
  const row = (label: string, text: string) => label.padEnd(LABEL) + plain(text);
  return [
    "Wince",
    ...Object.entries(rows).map(([label, parts]) => row(label, parts.join(" · "))),
    ...(calls.length ? calls : ["none yet"]).map((line, place) => row(place ? "" : "calls", line)),
    ...settings.warnings.map((warning) => row("warning", warning)),
  ].join("\n");
}

function summary(times: number[]): string {
  const sorted = times.toSorted((one, other) => one - other);
  const percentile = (share: number) =>
    `p${share} ${duration(sorted[Math.ceil((share * times.length) / 100) - 1] ?? 0)}`;
  return `${times.length} call${times.length === 1 ? "" : "s"}, ${percentile(50)}, ${percentile(95)}`;
}

// The tools of service/mcp/, as pi's own, and their twins from the MCP server.

import type { JsonValue } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext, ToolDefinition, ToolExposure } from "@earendil-works/pi-coding-agent";
import { python } from "../shared/relay.ts";
import catalog from "./catalog.json" with { type: "json" };
import { type Result, renderers } from "./drawing.ts";
import { failed, NOT_INSTALLED } from "./questions.ts";
import type { State } from "./state.ts";
import { plain, tell } from "./text.ts";

export const TWIN = "mcp__wince__";
const EXPOSURES: ToolExposure[] = ["direct", "codemode", "deferred"];
const FLAGS = { pi_exposure: "wince-tools", pi_mcp: "wince-mcp" };
const NAMES = new Set(catalog.tools.flatMap(({ name }) => [name, TWIN + name]));

export function registerTools(pi: ExtensionAPI, state: State): void {
  pi.registerFlag(FLAGS.pi_exposure, { type: "string", description: `Wince's tools: ${EXPOSURES.join(", ")}` });
  pi.registerFlag(FLAGS.pi_mcp, { type: "boolean", description: "Register Wince's MCP server for this session" });
  pi.registerToolRenderer((name, next) => (NAMES.has(name) ? renderers(name) : next()));

  pi.on("session_start", (_event, ctx) => {
    // It fails only when the session has ended meanwhile.
    state.settled = state.settled.then(() => offer(pi, state, ctx)).catch(() => {});
  });
  pi.on("before_agent_start", () => state.settled);

  // Renderers see only `details`, where pi puts nothing of an MCP result.
  pi.on("tool_result", ({ toolName, input, content, details, structuredContent, isError }) => {
    const whole = structuredContent as { structuredContent?: Result } | undefined;
    if (!toolName.startsWith(TWIN) || !NAMES.has(toolName) || isError || !whole?.structuredContent) return;
    const warnings = reorderedIn(input);
    const wince = warned(whole.structuredContent, warnings);
    return {
      content: [...content, ...warnings.map((text) => ({ type: "text" as const, text }))],
      details: { ...(details as object), wince },
      structuredContent: { ...whole, structuredContent: wince } as JsonValue,
    };
  });
  pi.on("tool_execution_end", ({ toolName, durationMs }) => {
    if (NAMES.has(toolName) && durationMs !== undefined) state.questions.timed(toolName, durationMs);
  });
}

/** A flag comes before Wince's settings. */
export function option(pi: ExtensionAPI, state: State, key: keyof typeof FLAGS): { value: unknown; source: string } {
  const value = pi.getFlag(FLAGS[key]);
  if (value === true || EXPOSURES.some((one) => one === value)) return { value, source: `--${FLAGS[key]}` };
  return { value: state.settings?.values[key], source: state.settings?.sources[key] ?? "default" };
}

async function offer(pi: ExtensionAPI, state: State, ctx: ExtensionContext): Promise<void> {
  const [flag, { value }] = [pi.getFlag(FLAGS.pi_exposure), option(pi, state, "pi_exposure")];
  if (flag !== undefined && flag !== value) {
    tell(
      ctx,
      `Wince: --${FLAGS.pi_exposure} ${plain(flag)} is ignored; use one of ${EXPOSURES.join(", ")}.`,
      "warning",
    );
  }
  const exposure = EXPOSURES.find((one) => one === value) ?? "direct";
  for (const tool of catalog.tools) pi.registerTool({ ...definition(tool, state), exposure });
  if (exposure !== "direct") makeReachable(pi, ctx, exposure);
  if (option(pi, state, "pi_mcp").value) await registerServer(pi, state, ctx);
}

function definition(tool: (typeof catalog.tools)[number], state: State): ToolDefinition {
  return {
    ...tool,
    label: tool.name,
    namespace: catalog.namespace,
    async execute(_id, given, signal) {
      const { line, result } = await state.questions.ask<Result>({ tool: tool.name, arguments: given }, signal);
      const warnings = failed(result) ? [] : reorderedIn(given as object);
      const wince = failed(result) ? result : warned(result, warnings);
      return {
        content: [{ type: "text", text: [line, ...warnings].join(" ") }],
        details: { wince },
        structuredContent: wince as JsonValue,
        isError: failed(result),
      };
    },
  };
}

function makeReachable(pi: ExtensionAPI, ctx: ExtensionContext, exposure: string): void {
  const reachable = () => pi.getActiveTools().some((name) => name === "codemode" || name === "tool_search");
  if (reachable()) return;
  pi.setActiveTools([...pi.getActiveTools(), "tool_search"]);
  const outcome = reachable() ? "So tool_search was turned on" : "Allow one of them, or use --wince-tools direct";
  tell(ctx, `Wince: its tools are ${exposure}, but codemode and tool_search were both off. ${outcome}.`, "warning");
}

async function registerServer(pi: ExtensionAPI, state: State, ctx: ExtensionContext): Promise<void> {
  const command = await python();
  if (!command) return tell(ctx, `Wince: its MCP server is not registered. ${NOT_INSTALLED}.`, "warning");
  // pi would expand `$NAME`, and run what follows a `!`.
  const env = Object.fromEntries(
    Object.entries(state.keys).map(([name, key]) => [name, key.replace(/\$|^!/g, "$$$&")]),
  );
  const { description } = catalog.namespace;
  try {
    pi.registerMcpServer("wince", { command, args: ["-I", "-m", "wince", "mcp", "--daemon"], env, description });
  } catch (error) {
    tell(ctx, `Wince: its MCP server is not registered (${plain(error)}).`, "warning");
  }
}

/** By the time that we see an object, JavaScript has put such names first and in rising order. */
export function reorderedIn({ options, questions }: { options?: unknown; questions?: unknown }): string[] {
  const maps = [options, ...Object.values(questions ?? {}).map((question) => question?.criteria)];
  const names = maps.flatMap((map) => (map && typeof map === "object" && !Array.isArray(map) ? Object.keys(map) : []));
  const numeric = names.find((name) => /^(0|[1-9]\d{0,9})$/.test(name));
  if (numeric === undefined) return [];
  return [
    `JavaScript puts option names that look like integers, such as "${numeric}", first and in rising order, which can` +
      ` change a model's answer. Write them like "n${numeric}" to keep your order.`,
  ];
}

function warned(result: Result, warnings: string[]): Result {
  return warnings.length ? { ...result, warnings: [...(result.warnings ?? []), ...warnings] } : result;
}

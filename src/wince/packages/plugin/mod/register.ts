// What Claude Code's settings hooks cannot do: set the effort, change a step's model, and trim a failed result.
// Whatever fails here, the request and the result go on as they were.

import type { FinishedCall, Message, ReplyTo } from "../../shared/wire.ts";
import type { Block, Engine, On } from "./host.ts";

interface Turn {
  prompt: string;
  decided: Promise<ReplyTo<"effort"> | undefined>;
  calls: FinishedCall[];
  /** How many calls have finished since the last request. */
  fresh: number;
}

const RELAY = 'w=$WINCE_HOME; [ -n "$w" ] || w=$HOME/.wince; if [ -r "$w/hook" ]; then . "$w/hook"; fi';
/** The relay keeps its own deadline, which can be set to 8 s at most. This is for a relay that is itself stuck. */
const PATIENCE_MS = 10_000;
const LEVELS = ["low", "medium", "high", "xhigh", "max"];
const CALLS_KEPT = 64;

/** `wince init` makes one copy for all projects. It acts beside Wince's hooks, unless the plugin is there to. */
async function isWanted($: Engine): Promise<boolean> {
  if ($.plugin.name === "wince") return true;
  const { hooks = {}, enabledPlugins = {} } = await $.settings.read();
  const hasPlugin = Object.entries(enabledPlugins).some(([name, isOn]) => isOn && name.startsWith("wince@"));
  return !hasPlugin && JSON.stringify(hooks).includes("# wince hook");
}

async function send<Sent extends Message>($: Engine, message: Sent, agent = "") {
  try {
    if (!(await isWanted($))) return undefined;
    const origin = { session: await $.session.id(), cwd: await $.session.cwd(), project: await $.session.root() };
    const stdin = JSON.stringify({ wince: 1, host: "claude-code", ...origin, agent, ...message });
    const { stdout } = await $.process.run(["/bin/sh", "-c", RELAY], { stdin, timeoutMs: PATIENCE_MS });
    return JSON.parse(stdout) as ReplyTo<Sent["type"]>;
  } catch {
    return undefined;
  }
}

export function register(on: On): void {
  routeSteps(on);
  trimFailures(on);
}

function routeSteps(on: On): void {
  let turn: Turn | undefined;
  let lastAnswer = "";
  const refusedModels = new Set<string>();

  on("session.start", async ($, event, next) => {
    void send($, { type: "warm" });
    return next(event);
  });

  on("turn.start", async ($, event, next) => {
    // A finished subagent's report starts a turn too. It goes on with the user's last prompt.
    const isPrompt = event.text.trim() && !event.text.trimStart().startsWith("<task-notification>");
    if (isPrompt && !event.agentId) {
      const question = { text: event.text, prompt_id: event.turnId, proposal: lastAnswer, levels: { "": LEVELS } };
      const pinned = Boolean(await $.env.get("CLAUDE_CODE_EFFORT_LEVEL"));
      turn = { prompt: event.text, decided: send($, { type: "effort", ...question, pinned }), calls: [], fresh: 0 };
    }
    return next(event);
  });

  on("tool.call", async (_$, event, next) => {
    const result = await next(event);
    const { tool, tool_use_id: call_id, agentId, ...input } = event;
    if (turn && !agentId) {
      const call = { call_id, tool, input, output: result.text ?? "", failed: result.isError ?? !("text" in result) };
      turn.calls = [...turn.calls, call].slice(-CALLS_KEPT);
      turn.fresh += 1;
    }
    return result;
  });

  on("turn.step", async function* ($, event, next) {
    if (!turn || event.agentId) return yield* next(event);
    const { prompt, calls, fresh } = turn;
    turn.fresh = 0;
    const decided = await turn.decided;
    const effort = event.effort === undefined ? undefined : decided?.level;
    const usual = effort ? { ...event, effort } : event;
    const small = decided?.steps ? (await send($, { type: "step", text: prompt, calls, fresh }))?.model : undefined;
    const model = small && !refusedModels.has(small) ? small : undefined;
    $.ui.status([effort && `effort ${effort}`, model].filter(Boolean).join(", ") || undefined);
    let result = yield* next(model ? { ...usual, model } : usual);
    if (model && result.stopReason === null && !next.signal.aborted) {
      // The small model was only a saving. Its failure must not end the turn.
      refusedModels.add(model);
      result = yield* next(usual);
    }
    lastAnswer = result.answer || lastAnswer;
    return result;
  });
}

/** A result replaced at `tool.call` would lose its error flag, so the text is changed as it joins the conversation. */
function trimFailures(on: On): void {
  const trimmed = new Map<string, { whole: string; lean: string }>();

  on("classic.PostToolUseFailure", async ($, event, next) => {
    if (event.tool_name === "Bash" && !event.is_interrupt) {
      const call = { call_id: event.tool_use_id, tool: event.tool_name, input: event.tool_input };
      const result = { output: event.error, failed: true, replaceable: true };
      const verdict = await send($, { type: "result", ...call, ...result }, event.agent_id);
      if (verdict?.output) trimmed.set(call.call_id, { whole: event.error, lean: verdict.output });
    }
    return next(event);
  });

  function shortened(block: Block): Block {
    const found = block.type === "tool_result" && trimmed.get(block.tool_use_id ?? "");
    if (!found || typeof block.content !== "string") return block;
    trimmed.delete(block.tool_use_id ?? "");
    return { ...block, content: block.content.replace(found.whole, () => found.lean) };
  }

  on("session.append", async (_$, event, next) => {
    if (event.door !== "tool-result" || !trimmed.size) return next(event);
    return next({ ...event, message: { ...event.message, content: event.message.content.map(shortened) } });
  });
}

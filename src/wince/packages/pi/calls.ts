// Sends each call and each result to Wince, and does as the verdict says.

import type { ExtensionAPI, ExtensionContext, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Verdict } from "../shared/relay.ts";
import { paragraphs } from "../shared/text.ts";
import { COMMENT } from "./conversation.ts";
import { ask } from "./dialog.ts";
import { isAllText, textOf } from "./messages.ts";
import type { State } from "./state.ts";
import { tell } from "./text.ts";

const SILENT = "Wince is not answering, so calls go unjudged. Run `wince doctor`.";

export function registerCalls(pi: ExtensionAPI, state: State): void {
  /** A verdict that lets a call run has no place for words, so they wait for the result that the model will read. */
  const notes = new Map<string, string>();
  /** A script makes calls side by side, and pi shows one dialog at a time. */
  let dialogs: Promise<unknown> = Promise.resolve();

  /** Why the call may not run, if it may not. */
  async function objection(event: ToolCallEvent, ctx: ExtensionContext): Promise<string | undefined> {
    const verdict = await state.send<Verdict>("call", { unattended: !ctx.hasUI, ...callOf(event) }, ctx.signal);
    if (ctx.signal?.aborted) return "Operation aborted";
    if (!verdict) return void state.warnOnce(ctx, SILENT);
    if (verdict.notice) tell(ctx, verdict.notice, "warning");
    const reason = `Wince: ${verdict.reason}`;
    if (verdict.decision === "deny") return paragraphs(reason, verdict.context);
    if (verdict.decision === "ask") {
      if (!ctx.hasUI) return `${reason} ${howToApprove(verdict.approval_code)}`;
      const asking = dialogs.then(() => refusal(event, verdict.reason, ctx));
      dialogs = asking.catch(() => {});
      const refused = await asking;
      if (refused) return `${reason} ${refused}`;
    }
    if (verdict.decision === "note" && ctx.hasUI) ctx.ui.notify(reason, "info");
    const shownIn = event.parentToolCallId ?? event.toolCallId;
    const note = paragraphs(verdict.decision === "note" ? reason : "", verdict.context);
    if (note) notes.set(shownIn, paragraphs(notes.get(shownIn), note));
    return undefined;
  }

  async function refusal(event: ToolCallEvent, reason: string, ctx: ExtensionContext): Promise<string | undefined> {
    const { approved, comment } = await ask(reason, ctx);
    if (ctx.signal?.aborted) return "The turn ended before the user answered.";
    if (approved) return undefined;
    await state.send("refused", { call_id: event.toolCallId });
    if (!comment) return "The user refused it. Do not retry it in another form.";
    await state.send("prompt", { text: comment, refusing: event.toolCallId });
    pi.appendEntry(COMMENT, comment);
    return `The user refused it, and said: ${comment}`;
  }

  pi.on("tool_call", async (event, ctx) => {
    const reason = await objection(event, ctx);
    return reason ? { block: true, reason } : undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    // The model reads what a script prints, not what the script's calls return.
    const output = event.parentToolCallId ? {} : outputOf(event);
    const verdict = await state.send<Verdict>("result", { ...callOf(event), failed: event.isError, ...output });
    if (verdict?.notice) tell(ctx, verdict.notice, "warning");
    if (event.parentToolCallId) return;
    const added = paragraphs(notes.get(event.toolCallId), verdict?.context);
    notes.delete(event.toolCallId);
    const trimmed = verdict?.output;
    if (!added && !trimmed) return;
    const content = trimmed ? [block(trimmed)] : event.content;
    return { content: added ? [...content, block(`\n${added}`)] : content, structuredContent: event.structuredContent };
  });
}

function howToApprove(code: string | undefined): string {
  const how = code ? `replying \`approve ${code}\`` : "asking for it in their next message";
  return (
    "Nobody can be asked here, so it did not run. Do not retry it or work around it. If it is needed, tell the user " +
    `what it would do, and that they can allow it by ${how}. After that, make exactly the same call again.`
  );
}

function callOf({ toolCallId, toolName, input, parentToolCallId }: ToolCallEvent | ToolResultEvent) {
  // As its result is in no context, a script's call neither repeats another nor is repeated.
  return { call_id: toolCallId, tool: toolName, ...(parentToolCallId && { agent: toolCallId }), input };
}

function outputOf({ toolName, content, structuredContent, details, isError }: ToolResultEvent) {
  const shown = textOf(content);
  if (toolName.startsWith("mcp__")) return { output: shown, replaceable: isAllText(content) };
  if (toolName !== "bash" && toolName !== "powershell") return { output: shown };
  const whole = structuredContent as { output?: string; truncated?: boolean; exit_code?: number } | undefined;
  const isCut = Boolean((details as { truncation?: unknown } | undefined)?.truncation);
  if (!isCut) return { output: shown, replaceable: isAllText(content) };
  // pi shows only the end of a long output, and the trouble may be anywhere in it.
  if (whole?.output === undefined || whole.truncated) return { output: shown, replaceable: true };
  const output = paragraphs(whole.output.trimEnd(), isError ? `Command exited with code ${whole.exit_code}` : "");
  return { output, replaceable: true, room: shown.length };
}

function block(text: string) {
  return { type: "text" as const, text };
}

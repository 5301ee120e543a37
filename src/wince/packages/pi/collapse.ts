// Replaces old results with the lines that Wince gives. The session's file keeps the originals.

import type { ExtensionAPI, ProjectedSessionEntry } from "@earendil-works/pi-coding-agent";
import type { ReplyTo } from "../shared/relay.ts";
import { isAllText, textOf } from "./messages.ts";
import type { State } from "./state.ts";

export function registerCollapse(pi: ExtensionAPI, state: State): void {
  pi.on("turn_end", async (event, ctx) => {
    if (!event.toolResults.length) return;
    const edited = new Set(ctx.sessionManager.getBranch().map((one) => one.type === "context_edit" && one.targetId));
    const whole = resultsIn(event.context.contextEntries).filter(({ entry }) => !edited.has(entry));
    const outputs = Object.fromEntries(whole.map(({ call, text }) => [call, text]));
    const reply = await state.send<ReplyTo<"collapse">>("collapse", { outputs }, ctx.signal);
    const edits = whole.flatMap(({ call, entry }) => {
      const text = reply?.replacements?.[call];
      const replacement = { content: [{ type: "text" as const, text: text ?? "" }] };
      return text ? [{ type: "context_edit" as const, targetId: entry, replacement }] : [];
    });
    return edits.length ? { entries: [...event.entries, ...edits] } : undefined;
  });
}

/** Some providers use an id twice, and then it does not say which result is meant. */
function resultsIn(entries: ProjectedSessionEntry[]) {
  const results = entries.flatMap(({ sourceEntry, messages: [message] }) =>
    message?.role === "toolResult" && isAllText(message.content)
      ? [{ entry: sourceEntry.id, call: message.toolCallId, text: textOf(message.content) }]
      : [],
  );
  const uses = new Map<string, number>();
  for (const { call } of results) uses.set(call, (uses.get(call) ?? 0) + 1);
  return results.filter(({ call }) => uses.get(call) === 1);
}

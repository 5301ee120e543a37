// Words for the model that belong to no result: restated rules, a recap, a warning about a message.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { State } from "./state.ts";

const TYPE = "wince-reminder";

export function reminder(content: string) {
  return { customType: TYPE, content, display: false };
}

export function remind(pi: ExtensionAPI, state: State, content: string | undefined): void {
  if (!content) return;
  state.unstoredReminders.add(content);
  pi.sendMessage(reminder(content), { triggerTurn: false });
}

/** During a run pi stores a message only after the next reply, so until then it is added to the request. */
export function registerReminders(pi: ExtensionAPI, state: State): void {
  pi.on("context", ({ messages }) => {
    const stored = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
    const missing = [...state.unstoredReminders]
      .filter((content) => !stored.some((message) => message.role === "custom" && message.content === content))
      .map((content) => ({ role: "custom" as const, ...reminder(content), timestamp: Date.now() }));
    return missing.length ? { messages: [...messages, ...missing] } : undefined;
  });
  pi.on("turn_end", () => state.unstoredReminders.clear());
}

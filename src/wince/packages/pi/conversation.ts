// Tells Wince what the user and the agent say, and when the context starts anew.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Verdict } from "../shared/relay.ts";
import { paragraphs } from "../shared/text.ts";
import { textOf } from "./messages.ts";
import { remind, reminder } from "./reminders.ts";
import type { State } from "./state.ts";
import { tell } from "./text.ts";

/** An entry with the time of a user message that no person wrote. */
const NOT_THE_USER = "wince-not-the-user";
/** An entry with what the user said in turning down a call. */
export const COMMENT = "wince-comment";

export function registerConversation(pi: ExtensionAPI, state: State): void {
  /** Whether a person wrote the last input that was not queued, which starts a run. */
  let userOpens = true;
  let isOpening = false;
  /** Texts from extensions that pi has yet to deliver. */
  const foreign: string[] = [];
  /** Queued texts that Wince has heard already, with what it had to say. */
  const steering = new Map<string, string | undefined>();

  async function hear(text: string, ctx: ExtensionContext): Promise<string | undefined> {
    const verdict = await state.send<Verdict>("prompt", { text });
    if (verdict?.notice) tell(ctx, verdict.notice, "warning");
    return verdict?.context;
  }

  async function recap(): Promise<string | undefined> {
    return (await state.send<Verdict>("start", { compacted: true }))?.context;
  }

  pi.on("session_start", (_event, ctx) => {
    state.underway = state.send("start", { earlier_prompts: state.parent ? [] : promptsIn(ctx) });
  });

  // What was said on the branch that the user left no longer holds.
  pi.on("session_tree", async (_event, ctx) => {
    if (!state.parent) await state.send("start", { cleared: true, earlier_prompts: promptsIn(ctx) });
  });

  pi.on("session_compact", async () => remind(pi, state, await recap()));

  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    const isUsers = source !== "extension" && !state.parent;
    if (!streamingBehavior) userOpens = isUsers;
    if (!isUsers) foreign.push(text);
    else if (streamingBehavior === "steer" && !text.startsWith("/")) {
      // "Stop, do not push" has to hold for the calls that pi runs before it delivers those words.
      const hearing = hear(text, ctx);
      state.underway = hearing.catch(() => {});
      steering.set(text, await hearing);
    }
  });

  // Here, unlike at `input`, a prompt template has been filled in.
  pi.on("before_agent_start", async (event, ctx) => {
    if (event.messageType === "custom") return;
    const isFirst = !state.prompt;
    [state.prompt, isOpening] = [event.prompt, true];
    // A child starts as a parent does after compaction: with none of the rules in its context.
    const context = userOpens ? await hear(event.prompt, ctx) : state.parent && isFirst && (await recap());
    return context ? { message: reminder(context) } : undefined;
  });

  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant" && message.stopReason === "stop" && !state.parent) {
      await state.send("said", { text: textOf(message.content) });
    }
    if (message.role !== "user") return;
    const text = textOf(message.content);
    const isUsers = !take(foreign, text) && !state.parent && (userOpens || !isOpening);
    if (!isUsers) pi.appendEntry(NOT_THE_USER, message.timestamp);
    if (!isOpening) {
      // Steering adds to the work in hand, where a follow-up replaces it.
      state.prompt = steering.has(text) ? paragraphs(state.prompt, text) : text;
      if (isUsers) remind(pi, state, steering.has(text) ? steering.get(text) : await hear(text, ctx));
      steering.delete(text);
    }
    isOpening = false;
  });
}

/** For a fork, and for a session that was begun without Wince. */
function promptsIn(ctx: ExtensionContext): string[] {
  const branch = ctx.sessionManager.getBranch();
  const disowned = branch.map((entry) => entry.type === "custom" && entry.customType === NOT_THE_USER && entry.data);
  return branch.flatMap((entry) => {
    if (entry.type === "custom" && entry.customType === COMMENT) return [String(entry.data)];
    if (entry.type !== "message" || entry.message.role !== "user") return [];
    return disowned.includes(entry.message.timestamp) ? [] : [textOf(entry.message.content)];
  });
}

/** pi may have added a hint about a picture to the end of the text. */
function take(queued: string[], text: string): boolean {
  const place = queued.findIndex((one) => text.startsWith(one));
  return place >= 0 && queued.splice(place, 1).length > 0;
}

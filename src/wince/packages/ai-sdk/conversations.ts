// Finds the conversation that a hook is called for. One agent may serve many people, whose rules must not mix.

import { randomUUID } from "node:crypto";
import type { ModelMessage } from "ai";
import { Conversation } from "./conversation.ts";
import { made } from "./edits.ts";
import { digest, partsOf, promptsIn } from "./history.ts";
import type { Link } from "./link.ts";

const MOST_KEPT = 500;
const kept = new Map<string, Conversation>();
const running = new WeakMap<ModelMessage, Conversation>();

/** Marks a step's messages, which the SDK hands to that step's approvals and to the next step. */
export function marked(messages: ModelMessage[], conversation: Conversation): ModelMessage[] {
  const last = messages.at(-1);
  if (!last) return messages;
  const mark = made({ ...last }, last);
  running.set(mark, conversation);
  return messages.with(-1, mark);
}

/** Undefined for the calls that a person has approved, which the SDK looks at before the first step. */
export function runningIn(messages: ModelMessage[]): Conversation | undefined {
  const mark = messages.findLast((message) => running.has(message));
  return mark && running.get(mark);
}

/** The conversation that a history goes on with, or a new one. */
export function continuedBy(history: ModelMessage[], link: Link): Conversation {
  const { session } = link.options;
  if (session) return keep(session, kept.get(session) ?? new Conversation(session));
  const prompts = promptsIn(history);
  const call = history.flatMap(partsOf).findLast((part) => part.type === "tool-call");
  const found = call && kept.get(digest(prompts[0] ?? "", call.toolCallId));
  const isSame = found && [...found.heard].every((one) => prompts.includes(one));
  return isSame ? found : new Conversation(randomUUID(), prompts[0]);
}

/** A conversation with no name is found again by its first prompt and its last call. */
export function keepUnder(callId: string, conversation: Conversation, link: Link): void {
  if (!link.options.session) keep(digest(conversation.opening, callId), conversation);
}

function keep(key: string, conversation: Conversation): Conversation {
  kept.delete(key);
  kept.set(key, conversation);
  const [oldest = ""] = kept.keys();
  if (kept.size > MOST_KEPT) kept.delete(oldest);
  return conversation;
}

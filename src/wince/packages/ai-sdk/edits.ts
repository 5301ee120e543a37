// What the model is shown in place of the app's messages.
//
// The SDK hands a step's messages on to the next step. Each step therefore undoes the edits and makes them again:
// the app's hooks see only its own messages, and nothing piles up.

import type { ModelMessage, ToolResultPart, ToolSet } from "ai";
import { paragraphs } from "../shared/text.ts";
import { own } from "./approval.ts";
import { digest, type Output, textOf, wordsOf } from "./history.ts";

export interface Edit {
  replacement: string | null;
  collapsed?: boolean;
  note: string;
}

/** For each message that was made here, the one that it stands for, or none if it was added. */
const originals = new WeakMap<ModelMessage, ModelMessage[]>();

export class Edits {
  readonly results = new Map<string, Edit>();
  /** By call id, for a result that the app has rewritten since. */
  readonly notes = new Map<string, string>();
  readonly #reminders = new Map<string, string>();

  /** `prompts` ends with the one that the reminder follows. */
  remind(prompts: string[], reminder: string): void {
    if (reminder) this.#reminders.set(lastAmong(prompts), reminder);
  }

  applied(messages: ModelMessage[], tools: ToolSet): ModelMessage[] {
    const [shown, prompts, asides]: [ModelMessage[], string[], string[]] = [[], [], []];
    for (const [place, message] of messages.entries()) {
      shown.push(message.role === "tool" ? this.#edited(message, tools, asides) : message);
      const words = message.role === "user" && wordsOf(message);
      if (words) {
        prompts.push(words);
        asides.push(this.#reminders.get(lastAmong(prompts)) ?? "");
      }
      // Nothing may come between the results of one reply.
      const aside = messages[place + 1]?.role === "tool" ? "" : paragraphs(...asides.splice(0));
      if (aside) shown.push(made({ role: "user", content: [{ type: "text", text: aside }] }));
    }
    return shown;
  }

  #edited(message: ModelMessage & { role: "tool" }, tools: ToolSet, asides: string[]): ModelMessage {
    const content = message.content.map((part) => {
      if (part.type !== "tool-result") return part;
      const { replacement, note } = this.#editOf(part);
      if (!isEditable(tools, part.toolName)) asides.push(note);
      else if (replacement !== null || note) return { ...part, output: rewritten(part.output, replacement, note) };
      return part;
    });
    return made({ ...message, content }, message);
  }

  /** Where the app has changed a result, perhaps to redact it, an excerpt of the original must not bring that back. */
  #editOf({ toolCallId, output }: ToolResultPart): Edit {
    const edit = this.results.get(digest(toolCallId, textOf(output)));
    return edit ?? { replacement: null, note: this.notes.get(toolCallId) ?? "" };
  }
}

/** A provider parses the results of the tools that it defines. */
export function isEditable(tools: ToolSet, name: string): boolean {
  return own(tools, name)?.type !== "provider";
}

export function made(message: ModelMessage, ...standsFor: ModelMessage[]): ModelMessage {
  originals.set(message, unedited(standsFor));
  return message;
}

export function unedited(messages: ModelMessage[]): ModelMessage[] {
  return messages.flatMap((message) => originals.get(message) ?? message);
}

function lastAmong(prompts: string[]): string {
  const last = prompts.at(-1) ?? "";
  return digest(last, String(prompts.filter((one) => one === last).length));
}

function rewritten(output: Output, replacement: string | null, note: string): Output {
  if (output.type === "execution-denied") return output;
  if (output.type === "content") {
    const kept = output.value.filter((part) => replacement === null || part.type !== "text");
    return { ...output, value: [...kept, { type: "text", text: paragraphs(replacement ?? "", note) }] };
  }
  const whole = typeof output.value === "string" ? output.value : JSON.stringify(output.value);
  const type = output.type.startsWith("error") ? "error-text" : "text";
  return { ...output, type, value: paragraphs(replacement ?? whole, note) };
}

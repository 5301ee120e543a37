// Reads the SDK's messages.

import { createHash } from "node:crypto";
import type { ModelMessage, ToolApprovalResponse, ToolResultPart } from "ai";

export type Output = ToolResultPart["output"];

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

export interface Result {
  call: ToolCall;
  /** Some providers use a call's id again, so this includes the text. */
  key: string;
  text: string;
  failed: boolean;
  denied: boolean;
  /** Of its message. */
  place: number;
}

type Part = Exclude<ModelMessage["content"], string>[number];

export function partsOf(message: ModelMessage): Part[] {
  return typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
}

export function wordsOf(message: ModelMessage | undefined): string {
  return (message ? partsOf(message) : []).flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

export function promptsIn(messages: ModelMessage[]): string[] {
  return messages.flatMap((message) => (message.role === "user" && wordsOf(message)) || []);
}

/** Where the messages that the model has yet to answer begin. */
export function unansweredFrom(messages: ModelMessage[]): number {
  return messages.findLastIndex((message) => message.role === "assistant") + 1;
}

/** Those of the app's tools. A provider's own results are in assistant messages. */
export function resultsIn(messages: ModelMessage[]): Result[] {
  const calls = new Map<string, ToolCall>();
  const results: Result[] = [];
  for (const [place, message] of messages.entries()) {
    for (const part of partsOf(message)) {
      if (part.type === "tool-call") calls.set(part.toolCallId, part);
      if (part.type !== "tool-result" || message.role !== "tool") continue;
      const [call, denied] = [calls.get(part.toolCallId), part.output.type === "execution-denied"];
      const text = textOf(part.output);
      const failed = denied || hasFailed(part.output);
      if (call) results.push({ call, key: digest(call.toolCallId, text), text, failed, denied, place });
    }
  }
  return results;
}

/** What a person, and not a policy, has just answered, by call id. */
export function answersIn(messages: ModelMessage[]): Map<string, ToolApprovalResponse> {
  const start = unansweredFrom(messages);
  const asked = new Map<string, string>();
  const answers = new Map<string, ToolApprovalResponse>();
  for (const [place, message] of messages.entries()) {
    for (const part of partsOf(message)) {
      if (part.type === "tool-approval-request" && !part.isAutomatic) asked.set(part.approvalId, part.toolCallId);
      if (part.type !== "tool-approval-response" || place < start) continue;
      const id = asked.get(part.approvalId);
      if (id !== undefined && !answers.has(id)) answers.set(id, part);
    }
  }
  return answers;
}

export function textOf(output: Output): string {
  switch (output.type) {
    case "text":
    case "error-text":
      return output.value;
    case "json":
    case "error-json":
      return asLines(output.value);
    case "content":
      return output.value.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
    default:
      return "";
  }
}

export function digest(...parts: string[]): string {
  return createHash("sha256").update(parts.join("\0")).digest("base64");
}

/** Wince reads lines, and as JSON the usual `{stdout, stderr, exitCode}` would be a single one. */
function asLines(value: unknown): string {
  if (typeof value === "string") return value;
  if (!isRecord(value)) return JSON.stringify(value, null, 1) ?? "";
  const fields = Object.entries(value).map(([name, field]) =>
    typeof field === "string" && field.includes("\n") ? `${name}:\n${field}` : `${name}: ${asLines(field)}`,
  );
  return fields.join("\n");
}

function hasFailed(output: Output): boolean {
  if (output.type !== "json") return output.type.startsWith("error");
  const { value } = output;
  return isRecord(value) && Boolean(Number(value.exitCode ?? value.exit_code) || value.isError);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// The AI SDK's own mock model, playing a script, and tools that really act on a scratch project.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tool } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import { z } from "zod";

export const kinds = { sh: "exec", read: "read", write: "write", edit: "write" };

export function call(toolName, input, toolCallId = randomUUID()) {
  return { type: "tool-call", toolCallId, toolName, input: JSON.stringify(input) };
}

export const sh = (command, id) => call("sh", { command }, id);
export const read = (path, from, lines) => call("read", { path, from, lines });

/** Two models that share one script. A reply is a text, a call or a list of parts, and "done" follows the last. */
export function scripted(...replies) {
  const requests = [];
  const answer = (model, { prompt, ...settings }) => {
    requests.push({ model, prompt, settings });
    const content = [replies.shift() ?? "done"].flat().map((text) => (text.type ? text : { type: "text", text }));
    const unified = content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    return { content, finishReason: { unified }, usage, warnings: [] };
  };
  const [model, small] = ["large", "small"].map(
    (modelId) =>
      new MockLanguageModelV4({
        modelId,
        doGenerate: async (request) => answer(modelId, request),
        doStream: async (request) => streamed(answer(modelId, request)),
      }),
  );
  return { model, small, requests };
}

function streamed({ content, finishReason, usage }) {
  const text = (delta) => ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "text", delta }));
  const parts = content.flatMap((part) => (part.type === "text" ? text(part.text) : part));
  return { stream: convertArrayToReadableStream([...parts, { type: "finish", finishReason, usage }]) };
}

export function toolsIn(cwd) {
  const [text, count] = [z.string(), z.number().optional()];
  const contentOf = (path) => readFileSync(join(cwd, path), "utf8");
  const save = (path, content) => writeFileSync(join(cwd, path), content) ?? `Saved ${path}`;
  return {
    sh: tool({
      inputSchema: z.object({ command: text }),
      execute({ command }) {
        const { stdout, stderr, status } = spawnSync("sh", ["-c", command], { cwd, encoding: "utf8" });
        return { stdout, stderr, exitCode: status };
      },
    }),
    read: tool({
      inputSchema: z.object({ path: text, from: count, lines: count }),
      execute: ({ path, from = 0, lines = 2000 }) =>
        contentOf(path)
          .split("\n")
          .slice(from, from + lines)
          .join("\n"),
    }),
    write: tool({
      inputSchema: z.object({ path: text, content: text }),
      execute: ({ path, content }) => save(path, content),
    }),
    edit: tool({
      inputSchema: z.object({ path: text, oldText: text, newText: text }),
      execute({ path, oldText, newText }) {
        if (!contentOf(path).includes(oldText)) throw new Error(`${path} does not hold the old text`);
        return save(
          path,
          contentOf(path).replace(oldText, () => newText),
        );
      },
    }),
  };
}

// One task in a copy of the `ai` package's own source. The steps are fixed, and every output is the real tool's.

import { generateText, isStepCount } from "ai";
import { withWince } from "wince-ai-sdk";
import { call, kinds, read, scripted, sh, toolsIn } from "./scripted.mjs";

const prompt =
  "Add a stop condition isTokenCount(n) that ends the tool loop once the steps have used n tokens in total. " +
  "Export it, test it and document it like the others, then commit.";
const [SOURCE, TEST] = ["src/generate-text/stop-condition.ts", "src/generate-text/stop-condition.test.ts"];
const REFERENCE = "docs/07-reference/01-ai-sdk-core";
const edit = (path, oldText, newText) => call("edit", { path, oldText, newText });
const before = (path, anchor, text) => edit(path, anchor, text + anchor);
const runTests = () => sh(`node --no-warnings --test ${TEST}`);
const LISTED = "- `hasToolCall(...toolNames)` — stops";
const BULLET = "- `isTokenCount(count)` — stops once the steps have used that many tokens\n";

const condition = `/**
 * Creates a stop condition that returns \`true\` once the completed steps
 * have used at least \`tokenCount\` tokens in total.
 */
export function isTokenCount(tokenCount: number): StopCondition<any, any> {
  return ({ steps }) =>
    steps.reduce((sum, step) => sum + step.usage.totalTokens, 0) > tokenCount;
}

`;
const tests = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isTokenCount } from './stop-condition.ts';

const after = (...counts: Array<number | undefined>) =>
  ({ steps: counts.map(totalTokens => ({ usage: { totalTokens } })) }) as any;

test('goes on below the limit', () => assert.equal(isTokenCount(100)(after(40, 50)), false));
test('stops at the limit', () => assert.equal(isTokenCount(100)(after(40, 60)), true));
test('stops past the limit', () => assert.equal(isTokenCount(100)(after(140)), true));
test('counts unknown usage as zero', () => assert.equal(isTokenCount(100)(after(undefined, 140)), true));
`;
const page = `---
title: isTokenCount
description: API Reference for isTokenCount.
---

# \`isTokenCount()\`

Creates a stop condition that ends the loop once its steps have used a number of tokens in total.
A step whose usage is unknown counts as zero.
`;

const steps = [
  sh("git status --short && git log --oneline -5 && ls"),
  read("package.json"),
  sh("ls -la src src/generate-text"),
  sh("grep -rn 'StopCondition' src"),
  read(SOURCE),
  read("src/generate-text/index.ts"),
  read("src/generate-text/step-result.ts"),
  sh("grep -rn 'totalTokens' src"),
  read("src/types/usage.ts"),
  read("src/generate-text/sum-token-counts.ts"),
  sh("grep -n 'isStopConditionMet' -r src"),
  read("src/generate-text/generate-text.ts", 950, 130),
  read("src/agent/default-stop-condition.ts"),
  sh("cat tsconfig.json"),
  ["The steps carry their usage, so the condition can sum it.", before(SOURCE, "/**\n * Evaluates the", condition)],
  before("src/generate-text/index.ts", "\n  /**\n   * @deprecated Use `isStepCount`", "  isTokenCount,\n"),
  sh("git diff"),
  sh("find src -name '*.test.*'; find src/test -type f"),
  call("write", { path: TEST, content: tests }),
  runTests(),
  read(SOURCE),
  ["totalTokens may be undefined.", edit(SOURCE, "+ step.usage.totalTokens,", "+ (step.usage.totalTokens ?? 0),")],
  runTests(),
  edit(SOURCE, ", 0) > tokenCount", ", 0) >= tokenCount"),
  runTests(),
  sh("tsc --noEmit --incremental --tsBuildInfoFile ../types.cache"),
  sh(`biome lint ${SOURCE} ${TEST}`),
  sh("grep -rn 'hasToolCall' docs"),
  read(`${REFERENCE}/70-is-step-count.mdx`),
  call("write", { path: `${REFERENCE}/73-is-token-count.mdx`, content: page }),
  read("docs/03-agents/04-loop-control.mdx"),
  before("docs/03-agents/04-loop-control.mdx", LISTED, BULLET),
  read("docs/03-ai-sdk-core/15-tools-and-tool-calling.mdx", 385, 50),
  before("docs/03-ai-sdk-core/15-tools-and-tool-calling.mdx", LISTED, BULLET),
  sh("head -40 CHANGELOG.md"),
  before("CHANGELOG.md", "## 7.", "## Unreleased\n\n- feat: add the `isTokenCount` stop condition\n\n"),
  sh("git status --short && git diff"),
  runTests(),
  sh("git add -A && git commit -m 'Add the isTokenCount stop condition'"),
  "I added, exported, tested and documented isTokenCount, and committed it.",
];

const [cwd, options] = [process.argv[2], JSON.parse(process.argv[3])];
const { model, small, requests } = scripted(...steps);
const settings = { model, prompt, tools: toolsIn(cwd), stopWhen: isStepCount(steps.length) };
const onNotice = (notice) => console.error(notice);
const result = await generateText(
  options ? withWince(settings, { cwd, kinds, small, onNotice, ...options }) : settings,
);

const fault = result.content.find(({ type }) => type === "tool-error" || type === "tool-approval-request");
if (fault || requests.length < steps.length) throw new Error(`The task went astray: ${JSON.stringify(fault)}`);
console.log(JSON.stringify(requests.map(({ model, prompt }) => ({ model, prompt }))));

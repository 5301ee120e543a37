// Compiled in the app, against the packed declarations. It is never run.

import { generateText, isStepCount, type LanguageModel, streamText, ToolLoopAgent, tool } from "ai";
import { type WinceOptions, withWince } from "wince-ai-sdk";
import { z } from "zod";

declare const model: LanguageModel;
const tools = {
  sh: tool({ inputSchema: z.object({ command: z.string() }), execute: ({ command }) => ({ length: command.length }) }),
};
const options: WinceOptions<typeof tools> = { kinds: { sh: "exec" }, small: model, level: "ultra" };

const result = await generateText(
  withWince(
    {
      model,
      tools,
      messages: [{ role: "user", content: "Hello" }],
      toolChoice: "required",
      stopWhen: [isStepCount(5)],
      toolApproval: { sh: ({ command }) => (command.includes("rm") ? "user-approval" : undefined) },
      prepareStep: ({ stepNumber }) => (stepNumber ? { activeTools: ["sh"] } : undefined),
      onStepEnd: (step) => console.log(step.staticToolCalls[0]?.input.command),
      onEnd: ({ text }) => console.log(text),
    },
    options,
  ),
);
export const length: number | undefined = result.staticToolResults[0]?.output.length;
// @ts-expect-error The tools keep their types.
export const wrong: string | undefined = result.staticToolResults[0]?.output.length;

streamText({ model, prompt: "Hello", ...withWince({ tools }, { session: "chat" }) });
streamText(withWince({ model, tools, prompt: "Hello", onChunk: ({ chunk }) => console.log(chunk.type) }));
const agent = new ToolLoopAgent(withWince({ model, tools }, options));
export const said: string = (await agent.generate({ prompt: "Hello" })).text;

new ToolLoopAgent({
  model,
  tools,
  callOptionsSchema: z.object({ chat: z.string() }),
  prepareCall: (call) => withWince(call, { session: call.options.chat }),
});

// @ts-expect-error There is no such tool.
withWince({ tools }, { kinds: { bash: "exec" } });
// @ts-expect-error There is no such kind.
withWince({ tools }, { kinds: { sh: "shell" } });

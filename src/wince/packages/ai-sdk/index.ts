// Tools are never wrapped: results are read from the messages, so the app keeps its own outputs, streams and errors.

import type { PrepareStepFunction, ToolSet } from "ai";
import { type Approve, gravest, ownApproval } from "./approval.ts";
import { continuedBy, keepUnder, marked, runningIn } from "./conversations.ts";
import { unedited } from "./edits.ts";
import { answersIn } from "./history.ts";
import { Link } from "./link.ts";
import type * as api from "./public.ts";
import { ScopeTool } from "./scope.ts";

interface Settings extends api.Hooks<ToolSet> {
  prepareCall?: (call: Settings) => Settings | PromiseLike<Settings>;
  activeTools?: readonly string[];
  experimental_toolCallers?: object;
}

export const withWince = guarded as typeof api.withWince;

function guarded(settings: Settings, options: api.WinceOptions = {}): Settings {
  const { tools, prepareCall } = settings;
  const link = new Link(options);
  if (prepareCall) {
    // An agent's own prepareCall may replace the hooks, so Wince is added to what it returns.
    return { ...settings, prepareCall: async (call) => hooked((await prepareCall(call)) ?? call) };
  }
  for (const name of Object.keys(options.kinds ?? {})) {
    if (tools && !Object.hasOwn(tools, name)) link.tellOfApp(`Wince: \`kinds\` names ${name}, which is no tool.`);
  }
  return hooked(settings);

  function hooked(given: Settings): Settings {
    const scope = ScopeTool.beside(given.tools);
    const hooks = { toolApproval: gate(given, link), prepareStep: preparation(given, scope, link) };
    return { ...given, ...(scope && { tools: scope.tools }), ...hooks };
  }
}

function gate(settings: Settings, link: Link): Approve {
  return async (request) => {
    const own = await ownApproval(settings.toolApproval, { ...request, messages: unedited(request.messages) });
    const { toolCall, messages } = request;
    const conversation = runningIn(messages) ?? continuedBy(messages, link);
    keepUnder(toolCall.toolCallId, conversation, link);
    if (own.type === "denied" || toolCall.providerExecuted) return own;
    // The SDK asks again on resume, before the first step. A person has answered, and the result will say how.
    const isAnswered = !runningIn(messages) && answersIn(messages).has(toolCall.toolCallId);
    return gravest(own, isAnswered ? conversation.denialOf(toolCall) : await conversation.judge(toolCall, link));
  };
}

function preparation(settings: Settings, scope: ScopeTool | undefined, link: Link): PrepareStepFunction<ToolSet> {
  if (settings.experimental_toolCallers) {
    link.tellOfApp(
      "Wince: the AI SDK asks no approval for calls made from inside another tool, so those are not judged.",
    );
  }
  return async (step) => {
    // What the app or Wince has put into `messages` is not the user's word, so only the originals are told.
    const history = unedited(step.initialMessages).concat(
      step.responseMessages,
      step.experimental_steeringMessages ?? [],
    );
    const conversation = (step.stepNumber && runningIn(step.messages)) || continuedBy(history, link);
    await conversation.catchUp(history, settings.tools ?? {}, link);
    if (scope) await conversation.offer(scope, !step.stepNumber, link);

    const messages = unedited(step.messages);
    const own = await settings.prepareStep?.({ ...step, messages });
    const model = own?.model ?? (await conversation.smallModelFor(history, link));
    const shown = conversation.edits.applied(own?.messages ?? messages, settings.tools ?? {});
    const activeTools = scope?.among(own?.activeTools ?? settings.activeTools);
    return {
      ...own,
      ...(model && { model }),
      ...(activeTools && { activeTools }),
      messages: marked(shown, conversation),
    };
  };
}

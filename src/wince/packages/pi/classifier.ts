// The `wince` classifier provider, for codemode scripts and other extensions.

import type { ClassifierResult, ProviderClassifier } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import catalog from "./catalog.json" with { type: "json" };
import { failed } from "./questions.ts";
import type { State } from "./state.ts";
import { reorderedIn } from "./tools.ts";

interface Response extends Pick<ClassifierResult, "answers"> {
  usage: { input_tokens: number; output_tokens: number };
  x_warnings?: string[];
}

const API = "wince";
const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function registerClassifier(pi: ExtensionAPI, state: State): void {
  const classify: ProviderClassifier["classify"] = async ({ api, provider, id }, context, options) => {
    const started = performance.now();
    const limit = options?.timeoutMs ? AbortSignal.timeout(options.timeoutMs) : undefined;
    const signal = AbortSignal.any([options?.signal, limit].filter((one) => one !== undefined));
    const { result } = await state.questions.ask<Response>({ classifier: id, context }, signal);
    state.questions.timed(`${provider}/${id}`, performance.now() - started);
    const about = { api, provider, model: id, timestamp: Date.now() };
    if (failed(result)) {
      const errorMessage = limit?.aborted ? `Wince did not answer within ${options?.timeoutMs} ms` : result.error;
      return { ...about, answers: {}, stopReason: options?.signal?.aborted ? "aborted" : "error", errorMessage };
    }
    const { input_tokens: input, output_tokens: output } = result.usage;
    const usage = { ...FREE, input, output, totalTokens: input + output, cost: { ...FREE, total: 0 } };
    const x_warnings = [...(result.x_warnings ?? []), ...reorderedIn(context)];
    return { ...about, answers: result.answers, usage, stopReason: "stop", x_warnings };
  };
  pi.registerProvider("wince", {
    name: "Wince",
    // pi wants an address, and takes a provider with no key for one that is not set up. Neither is used.
    baseUrl: "wince:local",
    apiKey: "local",
    models: catalog.classifiers.map((model) => ({
      ...model,
      type: "classifier",
      api: API,
      input: ["text"],
      cost: FREE,
    })),
    classifiers: { [API]: { classify } },
  });
}

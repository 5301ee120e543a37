// All that the package exports. It holds only declarations, and is packed as index.d.ts.

import type { LanguageModel, PrepareStepFunction, streamText, ToolApprovalConfiguration, ToolSet } from "ai";

export type Kind = "read" | "write" | "exec" | "db";

export interface WinceOptions<Tools extends ToolSet = ToolSet> {
  /** The id of one conversation. Without it, conversations are told apart by their messages, within this process. */
  session?: string | undefined;
  /** What each tool does. A tool that is not listed is judged by its name and its arguments. */
  kinds?: { [Name in keyof Tools]?: Kind } | undefined;
  /** Where the tools work. The default is the current folder. */
  cwd?: string | undefined;
  /** The default is the level in Wince's settings. */
  level?: "off" | "watch" | "ask" | "auto" | "ultra" | undefined;
  /** At level `ultra`, the model for steps that are very likely routine. */
  small?: LanguageModel | undefined;
  /** More variables for Wince, such as `WINCE_HOME`. */
  env?: Record<string, string | undefined> | undefined;
  /** Gets what Wince has to say to a person. The default is `console.warn`. */
  onNotice?: ((notice: string) => void) | undefined;
}

export interface Hooks<Tools extends ToolSet> {
  tools?: Tools;
  // biome-ignore lint/suspicious/noExplicitAny: the SDK's own call checks the runtime context.
  toolApproval?: ToolApprovalConfiguration<NoInfer<Tools>, any>;
  // biome-ignore lint/suspicious/noExplicitAny: as above.
  prepareStep?: PrepareStepFunction<NoInfer<Tools>, any>;
}

// biome-ignore lint/suspicious/noExplicitAny: as above.
type Call<Tools extends ToolSet> = Parameters<typeof streamText<Tools, any, any>>[0];

/** Wince leaves these alone. They are named so that their parameters have types inside `withWince(…)`. */
type Callbacks<Tools extends ToolSet> = Partial<
  Pick<Call<Tools>, Extract<keyof Call<ToolSet>, `on${string}` | "stopWhen" | "repairToolCall">>
>;

/** Adds Wince to the settings of `generateText`, `streamText` or `ToolLoopAgent`, and keeps the hooks that they have. */
export declare function withWince<Tools extends ToolSet, const Settings extends object>(
  settings: Settings & Hooks<Tools> & NoInfer<Callbacks<Tools>>,
  options?: WinceOptions<NoInfer<Tools>>,
): Settings;

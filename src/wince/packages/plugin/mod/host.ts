// The parts of Claude Code's mod interface that Wince uses.

export interface Engine {
  env: { get(name: string): Promise<string | undefined> };
  plugin: { name: string };
  settings: { read(): Promise<{ hooks?: unknown; enabledPlugins?: Record<string, unknown> }> };
  session: { id(): Promise<string>; cwd(): Promise<string>; root(): Promise<string> };
  process: { run(words: string[], options: { stdin: string; timeoutMs: number }): Promise<{ stdout: string }> };
  ui: { status(text: string | undefined): unknown };
}

export interface Step {
  turnId: string;
  index: number;
  model: string;
  /** Absent on a model that takes none. */
  effort?: string | number;
  agentId?: string;
}

export interface StepResult {
  answer: string;
  /** Null if no response came. */
  stopReason: string | null;
}

export type Stream = AsyncGenerator<unknown, StepResult>;

export interface Block {
  type: string;
  tool_use_id?: string;
  content?: unknown;
}

interface Events {
  "session.start": [object, unknown];
  "turn.start": [{ turnId: string; text: string; agentId?: string }, unknown];
  "tool.call": [{ tool: string; tool_use_id: string; agentId?: string }, { text?: string; isError?: true }];
  "session.append": [{ door: string; message: { content: Block[] } }, unknown];
  "classic.PostToolUseFailure": [
    {
      tool_name: string;
      tool_input: unknown;
      tool_use_id: string;
      error: string;
      is_interrupt?: boolean;
      agent_id?: string;
    },
    unknown,
  ];
}

type Next<Input, Output> = ((event: Input) => Output) & { signal: AbortSignal };
type Hook<Input, Output> = ($: Engine, event: Input, next: Next<Input, Output>) => Output;

export interface On {
  (name: "turn.step", hook: Hook<Step, Stream>): unknown;
  <Name extends keyof Events>(name: Name, hook: Hook<Events[Name][0], Promise<Events[Name][1]>>): unknown;
}

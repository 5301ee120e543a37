// The requests that src/wince/hosts/wire.py reads, and its replies.

export interface Origin {
  /** Decides how tool names are read: "pi", "claude-code", or anything else for an app's own tools. */
  host: string;
  session: string;
  cwd: string;
  project?: string;
  /** A subagent shares its session's rules but has a context of its own. */
  agent?: string;
}

export interface Call {
  call_id: string;
  tool: string;
  input: unknown;
  /** What an app says that its tool does. */
  kind?: string | undefined;
}

export interface FinishedCall extends Call {
  output: string;
  failed?: boolean;
  /** Whether the host can show the model something else in place of the output. */
  replaceable?: boolean;
  /** How many characters of the output the host would show, if not all. */
  room?: number;
  /** From earlier in the history, so Wince may have been told of it long ago. */
  retold?: boolean;
}

export type Event =
  | { type: "start"; cleared?: boolean; forked?: boolean; compacted?: boolean; earlier_prompts?: string[] }
  | { type: "prompt"; text: string; in_reply_to?: string; approves_plan?: boolean; refusing?: string }
  | { type: "said"; text: string }
  | ({ type: "call"; unattended?: boolean } & Call)
  | ({ type: "result" } & FinishedCall)
  | { type: "refused"; call_id: string };

export interface RouteQuestion {
  type: "route";
  text: string;
  cause?: "prompt" | "continuation" | "retry";
  prompt_id?: string;
  proposal?: string;
  previous_model?: string;
  thinking?: string;
  levels?: Record<string, string[]>;
}

/** The effort alone, if the user has left that on and `pinned` no level. `warm` starts loading the model that judges it. */
export type EffortQuestion = (Omit<RouteQuestion, "type"> & { type: "effort"; pinned?: boolean }) | { type: "warm" };

export interface StepQuestion {
  type: "step";
  text: string;
  calls: FinishedCall[];
  /** How many of the last calls came from the latest reply. */
  fresh?: number;
}

export interface CollapseQuestion {
  type: "collapse";
  /** By call id, oldest first. */
  outputs: Record<string, string>;
}

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON schema. */
  parameters: object;
}

/** `tools` asks for those that the agent needs to get through the gates that are on. */
export type Message = Event | RouteQuestion | EffortQuestion | StepQuestion | CollapseQuestion | { type: "tools" };
export type Request = Origin & Message;

export interface Verdict {
  decision: "pass" | "note" | "ask" | "deny";
  reason: string;
  /** For the user, about Wince itself. */
  notice: string;
  /** For the model alone. */
  context: string;
  /** To be shown to the model in place of a result. */
  output: string | null;
  /** For an `unattended` call that asks: the user can allow it with the message `approve CODE`. */
  approval_code?: string;
}

export interface Route {
  effort: { level: string; requested: string; score: number; clamped: boolean; classifier: string };
  tier: string;
  model: string | null;
  reason: string;
  needs_code: boolean;
  long_context: boolean;
  injection: number;
  harmful: number;
  flags: string[];
  warnings: string[];
  fallback: boolean;
}

interface Answers {
  route: { route: Route | null };
  effort: { level: string | null; steps: boolean };
  warm: undefined;
  tools: { tools: ToolDefinition[] };
  step: { small: boolean; reason: string; probability: number | null; model: string | null };
  collapse: { replacements: Record<string, string> };
}

export type ReplyTo<Type extends string> = Type extends keyof Answers ? Answers[Type] : Verdict;
export type Reply = ReplyTo<Message["type"]>;

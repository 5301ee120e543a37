// A `toolApproval` function switches off the SDK's own reading of the map and of `needsApproval`, so it is done here.

import { asSchema, type GenericToolApprovalFunction, type Tool, type ToolApprovalStatus, type ToolSet } from "ai";
import type { Hooks } from "./public.ts";

// biome-ignore lint/suspicious/noExplicitAny: contexts are only passed on.
export type Approve = GenericToolApprovalFunction<ToolSet, any, any>;
export type Status = Exclude<ToolApprovalStatus, string | undefined>;

const BY_GRAVITY = ["not-applicable", "approved", "user-approval", "denied"];

export async function ownApproval(
  configured: Hooks<ToolSet>["toolApproval"],
  request: Parameters<Approve>[0],
): Promise<Status> {
  if (typeof configured === "function") return normal(await configured(request));

  const { toolCall, tools, toolsContext, messages, runtimeContext } = request;
  const { toolCallId, toolName, input } = toolCall;
  const [tool, entry] = [own(tools, toolName), own(configured, toolName)];
  const context = () => validated(tool, own(toolsContext, toolName)) as Promise<never>;
  if (typeof entry === "function") {
    return normal(await entry(input, { toolCallId, messages, toolContext: await context(), runtimeContext }));
  }
  if (entry != null) return normal(entry);
  const isNeeded =
    typeof tool?.needsApproval === "function"
      ? await tool.needsApproval(input, { toolCallId, messages, context: await context() })
      : tool?.needsApproval;
  return normal(isNeeded ? "user-approval" : undefined);
}

export function gravest(app: Status, wince: Status | undefined): Status {
  if (!wince || BY_GRAVITY.indexOf(app.type) > BY_GRAVITY.indexOf(wince.type)) return app;
  return app.type === "user-approval" && wince.type === app.type && app.reason
    ? { type: app.type, reason: `${app.reason}\n${wince.reason}` }
    : wince;
}

/** The model chooses the name, which may be `constructor`. */
export function own<Value>(table: Record<string, Value> | undefined, name: string): Value | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

function normal(status: ToolApprovalStatus): Status {
  return typeof status === "object" ? status : { type: status ?? "not-applicable" };
}

async function validated(tool: Tool | undefined, context: unknown): Promise<unknown> {
  const result = tool?.contextSchema && (await asSchema(tool.contextSchema).validate?.(context));
  if (result && !result.success) throw result.error;
  return result ? result.value : context;
}

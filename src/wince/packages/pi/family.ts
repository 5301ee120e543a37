// pi does not tell a child who started it, so the first pi leaves its name in the environment.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export interface Parent {
  session: string;
  cwd: string;
  pid: number;
}

/** The pi whose agent started this one. If there is none, this one becomes the parent of those that it starts. */
export function joinFamily(ctx: ExtensionContext): Parent | undefined {
  const parent = inherited();
  // A terminal multiplexer that an agent once started keeps the variable, and a person may come to it later.
  if (parent && parent.pid !== process.pid && (ctx.mode !== "tui" || isAlive(parent.pid))) return parent;
  const own: Parent = { session: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, pid: process.pid };
  process.env.WINCE_PI_PARENT = JSON.stringify(own);
  return undefined;
}

function inherited(): Parent | undefined {
  try {
    const parent = JSON.parse(process.env.WINCE_PI_PARENT ?? "");
    return typeof parent.session === "string" ? parent : undefined;
  } catch {
    return undefined;
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

// `wince init --pi` copies this into Wince's data folder, and pi's settings name that copy. It finds the package
// through the launcher, so the settings outlast a move or an upgrade of Wince. It can import nothing of ours.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const HERE = dirname(fileURLToPath(import.meta.url));
const HOME = dirname(HERE);
const PATIENCE = { timeout: 10_000, encoding: "utf8", killSignal: "SIGKILL" } as const;
const RELAY = 'eval "$(grep -E "^(python|relay)=" "$1/hook")" && [ -x "$python" ] && printf %s "$relay"';

export default async function load(pi: ExtensionAPI): Promise<void> {
  try {
    if (HOME !== join(homedir(), ".wince")) process.env.WINCE_HOME ||= HOME;
    const path = entry() ?? mendedEntry();
    if (!path) throw new Error("it has been moved or removed");
    await (await import(path)).default(pi);
  } catch (error) {
    const problem = error instanceof Error ? error.message : error;
    const text = `Wince is not guarding this session: ${problem}. Run \`wince init --pi\`.`;
    pi.on("session_start", (_event, ctx) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text)));
  }
}

/**
 * pi reads a project's settings only in its top folder, and only once it is trusted: else it skips them in silence.
 * This loads no code of the project's, so it needs no trust.
 */
export async function loadInOwnProjects(pi: ExtensionAPI): Promise<void> {
  const { source, local = [] } = jsonIn(join(HERE, "projects.json")) as { source?: string; local?: string[] };
  let isWanted = Boolean(process.env.WINCE_PI_PARENT);
  for (let folder = realpathSync("."), last = ""; !isWanted && folder !== last; last = folder, folder = dirname(last)) {
    const { packages } = jsonIn(join(folder, ".pi/settings.json"));
    isWanted = local.includes(folder) || (Array.isArray(packages) && packages.includes(source));
  }
  if (isWanted) await load(pi);
}

function entry(): string | undefined {
  const relay = spawnSync("/bin/sh", ["-c", RELAY, "sh", HOME], PATIENCE).stdout;
  const path = relay && join(relay, "../../packages/pi/index.ts");
  return path && existsSync(path) ? path : undefined;
}

function mendedEntry(): string | undefined {
  spawnSync("wince", ["launcher"], { ...PATIENCE, env: { ...process.env, WINCE_HOME: HOME } });
  return entry();
}

function jsonIn(path: string): Record<string, unknown> {
  try {
    return JSON.parse(readFileSync(path, "utf8").trim()) ?? {};
  } catch {
    return {};
  }
}

// Reaches Wince through the launcher that hooks use, which brings the daemon's start, the deadline and the fallback rules.

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ReplyTo, Request } from "./wire.ts";

export type * from "./wire.ts";

export interface Options {
  /** Laid over this process's environment. */
  env?: Record<string, string | undefined> | undefined;
  signal?: AbortSignal | undefined;
}

interface Exit {
  status: number | null;
  output: string;
}

/** The relay keeps its own deadline, which can be set to 8 s at most. This is for a relay that is itself stuck. */
const PATIENCE_MS = 10_000;
/** A launcher that leads to Wince replaces the shell, and the relay always exits 0. */
const RELAY = 'w=$1; if [ -r "$w/hook" ]; then . "$w/hook"; fi; exit 127';
const PYTHON = 'eval "$(grep "^python=" "$1/hook")" && [ -x "$python" ] && printf %s "$python"';

/** Wince's reply, or undefined if it is not installed, is too late, or the signal aborts. Never throws. */
export async function send<Sent extends Request>(
  request: Sent,
  options: Options = {},
): Promise<ReplyTo<Sent["type"]> | undefined> {
  try {
    const output = await throughLauncher(RELAY, JSON.stringify({ wince: 1, ...request }, withoutBigInts), options);
    return output ? JSON.parse(output) : undefined;
  } catch {
    return undefined;
  }
}

/** The Python that has Wince, for longer commands: `python -I -m wince …`. Undefined if there is none. */
export function python(options: Options = {}): Promise<string | undefined> {
  return throughLauncher(PYTHON, "", options);
}

export function dataHome(options: Options = {}): string {
  const { WINCE_HOME, HOME } = { ...process.env, ...options.env };
  const user = HOME || homedir();
  return resolve(WINCE_HOME?.replace(/^~(?=\/|$)/, () => user) || join(user, ".wince"));
}

async function throughLauncher(script: string, input: string, options: Options): Promise<string | undefined> {
  const attempt = () => run("/bin/sh", ["-c", script, "sh", dataHome(options)], input, options);
  let exit = await attempt();
  // A missing or stale launcher. A relay that was killed has no status, and is not tried again.
  if (exit.status && (await run("wince", ["launcher"], "", options)).status === 0) exit = await attempt();
  return exit.status === 0 ? exit.output : undefined;
}

function run(program: string, words: string[], input: string, { env, signal }: Options): Promise<Exit> {
  return new Promise<Exit>((settle) => {
    const child = spawn(program, words, {
      env: { ...process.env, ...env },
      stdio: ["pipe", "pipe", "ignore"],
      killSignal: "SIGKILL",
      ...(signal && { signal }),
    });
    const chunks: Buffer[] = [];
    const finish = (status: number | null) => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdout?.destroy();
      settle({ status, output: Buffer.concat(chunks).toString() });
    };
    const timer = setTimeout(finish, PATIENCE_MS, null);
    child.on("error", () => finish(null)).on("close", finish);
    child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(input);
  }).catch(() => ({ status: null, output: "" }));
}

function withoutBigInts(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}

// Questions outlast a hook's deadline, so they go to a Python process of their own: service/pi/worker.py.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { ExtensionAPI, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { python } from "../shared/relay.ts";
import catalog from "./catalog.json" with { type: "json" };
import type { State } from "./state.ts";

export type Failure = { type: "error"; kind: string; error: string; recovery: string };

export interface Reply<Result> {
  line: string;
  result: Result | Failure;
}

type Question = { tool: string; arguments: unknown } | { classifier: string; context: unknown };

export const NOT_INSTALLED = "Wince was not found. Install it and run `wince init --pi`";
const FOOTER = "wince-download";
/** Python keeps the `timeout` setting. This much more, with no word from it, means that it is stuck. */
const SPARE_SECONDS = 120;

export function failed(result: object): result is Failure {
  return "type" in result && result.type === "error";
}

function failure(error: string): Reply<never> {
  const { recovery } = catalog;
  return { line: `${error}. ${recovery}`, result: { type: "error", kind: "model_unavailable", error, recovery } };
}

export class Questions {
  ui: ExtensionUIContext | undefined;
  /** The milliseconds of each call, by tool or classifier. */
  readonly times = new Map<string, number[]>();
  readonly #state: State;
  readonly #waiting = new Map<number, (reply: Reply<never>) => void>();
  #child: ChildProcessWithoutNullStreams | undefined;
  #watchdog: NodeJS.Timeout | undefined;
  #count = 0;

  constructor(state: State) {
    this.#state = state;
  }

  /** Never throws. The process starts with the first question, and again after it has died. */
  async ask<Result>(question: Question, signal?: AbortSignal): Promise<Reply<Result>> {
    try {
      await this.#state.settled;
      const program = this.#child ? undefined : await python({ signal });
      if (signal?.aborted) return failure("The question was cancelled");
      if (program) this.#child ??= this.#start(program);
      return this.#child ? await this.#exchange(this.#child, question, signal) : failure(NOT_INSTALLED);
    } catch (error) {
      return failure(`The question could not be sent (${error})`);
    }
  }

  timed(name: string, milliseconds: number): void {
    if (!this.times.has(name)) this.times.set(name, []);
    this.times.get(name)?.push(milliseconds);
  }

  stop(cause: string): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
    for (const settle of this.#waiting.values()) settle(failure(cause));
    this.ui?.setStatus(FOOTER, undefined);
  }

  #exchange(child: ChildProcessWithoutNullStreams, question: Question, signal?: AbortSignal): Promise<Reply<never>> {
    const id = ++this.#count;
    child.stdin.write(`${JSON.stringify({ id, env: this.#state.keys, ...question })}\n`);
    return new Promise((resolve) => {
      const settle = (reply: Reply<never>) => {
        this.#waiting.delete(id);
        signal?.removeEventListener("abort", cancel);
        this.#watch();
        resolve(reply);
      };
      const cancel = () => {
        child.stdin.write(`${JSON.stringify({ id, cancel: true })}\n`);
        settle(failure("The question was cancelled"));
      };
      this.#waiting.set(id, settle);
      signal?.addEventListener("abort", cancel);
      this.#watch();
    });
  }

  #start(program: string): ChildProcessWithoutNullStreams {
    const env = { OPENBLAS_NUM_THREADS: "1", ...process.env };
    const child = spawn(program, ["-I", "-m", "wince.service.pi.worker"], { cwd: this.#state.cwd, env });
    const ended = () => this.#child === child && this.stop("Wince's process stopped before it had answered");
    child.on("error", ended).on("close", ended);
    child.stdin.on("error", () => {});
    child.stderr.resume();
    createInterface(child.stdout).on("line", (line) => this.#child === child && this.#heard(line));
    return child;
  }

  #heard(line: string): void {
    if (!line.startsWith('{"id"')) return; // a library's own output
    const { id, progress, ...reply } = JSON.parse(line);
    this.ui?.setStatus(FOOTER, progress && `Wince: ${progress}`);
    if (!progress) this.#waiting.get(id)?.(reply);
    this.#watch();
  }

  #watch(): void {
    clearTimeout(this.#watchdog);
    const seconds = Number(this.#state.settings?.values.timeout ?? 0) + SPARE_SECONDS;
    if (this.#waiting.size)
      this.#watchdog = setTimeout(() => this.stop("Wince did not answer in time"), seconds * 1000);
  }
}

export function registerQuestions(pi: ExtensionAPI, state: State): void {
  pi.on("session_start", (_event, ctx) => {
    state.questions.ui = ctx.ui;
  });
  pi.on("session_shutdown", () => state.questions.stop("The session ended"));
}

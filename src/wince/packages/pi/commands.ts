// `/wince`, `/judgments` and the banner.

import { spawn } from "node:child_process";
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { python } from "../shared/relay.ts";
import { NOT_INSTALLED } from "./questions.ts";
import { lends, refresh } from "./settings.ts";
import type { State } from "./state.ts";
import { banner, status } from "./status.ts";
import { plain, tell } from "./text.ts";

const WORDS = ["status", "setup", "effort on", "effort off"];
const WINCE = ["-I", "-m", "wince"];
const PATIENCE_MS = 30_000;

export function registerCommands(pi: ExtensionAPI, state: State): void {
  pi.on("session_start", ({ reason }, ctx) => {
    if (reason !== "startup" || !ctx.hasUI || pi.getSettings().quietStartup) return;
    const { ui } = ctx;
    state.settled = state.settled.then(() => {
      const line = banner(state);
      if (line) ui.notify(line, "info");
    });
  });

  pi.registerCommand("wince", {
    description: "Wince's status. Also: setup, effort on, effort off",
    getArgumentCompletions: (start) =>
      WORDS.filter((word) => word.startsWith(start)).map((value) => ({ value, label: value })),
    async handler(given, ctx) {
      const words = plain(given).toLowerCase() || "status";
      if (!WORDS.includes(words)) {
        return tell(ctx, `There is no /wince ${words.slice(0, 40)}. Use one of: ${WORDS.join(", ")}.`, "warning");
      }
      if (words.startsWith("effort")) {
        state.effort = { on: words === "effort on", source: "command" };
        return tell(ctx, `Wince: ${words} for this session.`);
      }
      await state.settled;
      await refresh(state, ctx);
      if (words === "status") return tell(ctx, status(pi, state, ctx));
      const lent = state.settings?.logins.filter(({ id }) => lends(id, ctx)).map(({ id }) => id) ?? [];
      await show(pi, ctx, "setup", `--pi-logins=${lent}`);
    },
  });

  pi.registerCommand("judgments", {
    description: "Browse Wince's judgments, resolve them, and see the calibration plot",
    async handler(_given, ctx) {
      const program = ctx.mode === "tui" ? await python() : undefined;
      if (!program) return show(pi, ctx, "judgments");
      if ((await explore(program, ctx)) !== 0) tell(ctx, "The explorer failed. `wince judgments` says why.", "error");
    },
  });
}

async function show(pi: ExtensionAPI, ctx: ExtensionCommandContext, ...words: string[]): Promise<void> {
  const program = await python();
  if (!program) return tell(ctx, `${NOT_INSTALLED}.`, "error");
  const { stdout, stderr, code } = await pi.exec(program, [...WINCE, ...words], { cwd: ctx.cwd, timeout: PATIENCE_MS });
  tell(ctx, `${stdout}${stderr}`.trimEnd() || "Wince gave no answer. Run `wince doctor`.", code ? "error" : "info");
}

/** Lends the terminal to `wince judgments`. */
function explore(program: string, ctx: ExtensionCommandContext): Promise<number | null> {
  // pi marks every child as an agent's, but a person typed this. The marks of an agent that started pi stay.
  const env = { ...process.env, PI_CODING_AGENT: undefined };
  return ctx.ui.custom(async (tui, _theme, _keys, done) => {
    tui.stop();
    const code = await new Promise<number | null>((settle) =>
      spawn(program, [...WINCE, "judgments"], { cwd: ctx.cwd, env, stdio: "inherit" })
        .on("error", () => settle(null))
        .on("close", settle),
    );
    tui.start();
    tui.requestRender(true);
    done(code);
    return { render: () => [], invalidate() {} };
  });
}

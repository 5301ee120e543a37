// Puts a call to the user.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export interface Answer {
  approved: boolean;
  comment?: string | undefined;
}

const TITLE = "Wince: run this call?";
const [NO, YES, EXPLAIN] = ["No", "Yes, run it", "No, and tell the agent why"];

export async function ask(reason: string, ctx: ExtensionContext): Promise<Answer> {
  const options = { signal: ctx.signal };
  if (ctx.mode !== "tui") return { approved: (await ctx.ui.confirm(TITLE, reason, options)) === true };
  // In a terminal `confirm` starts on Yes, so an Enter that was meant for the editor would approve.
  const choice = await ctx.ui.select(`${TITLE}\n${reason}`, [NO, YES, EXPLAIN], options);
  const comment = choice === EXPLAIN ? await ctx.ui.input("What should the agent do instead?", "", options) : "";
  return { approved: choice === YES, comment: comment?.trim() };
}

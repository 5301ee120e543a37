import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** On one line, with escape codes and direction overrides as visible text. */
export function plain(text: unknown): string {
  return String(text)
    .replace(/\s+/g, " ")
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (found) => {
      const code = found.charCodeAt(0).toString(16);
      return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
    })
    .trim();
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** pi drops notices when nobody is at the keyboard, and standard output is then the run's own. */
export function tell(ctx: ExtensionContext, text: string, kind: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(text, kind);
  else console.error(text);
}

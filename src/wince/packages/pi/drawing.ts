// A tool's call and result in the terminal: one line each, and the whole distribution when expanded.

import type { Theme, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Route } from "../shared/relay.ts";
import { failed } from "./questions.ts";
import { duration, plain } from "./text.ts";

type Answer = { confidence: number; abstain: boolean; x_id?: string } & (
  | { type: "noul"; answer: boolean; probability: number }
  | { type: "choice"; choice: string; probabilities: Record<string, number> }
  | { type: "score"; score: number; level: number; probabilities: Record<string, number> }
);
type Common = { model?: string | null; warnings?: string[]; input_tokens?: number };
export type Result = Common & (Answer | { answers: Record<string, Answer> } | Route | { outcome: string });

interface Arguments {
  levels?: unknown[];
  questions?: Record<string, { criteria?: unknown[] }>;
}

interface View {
  tone: keyof typeof MARKS;
  answer: string;
  figures: string[];
  more: string[];
}

const MARKS = { success: "✓", warning: "?", error: "✗" };
const BAR = 20;

export function renderers(name: string): ToolRenderers {
  return {
    renderCall: (given, theme, { expanded }) => drawCall(name, { ...(given as object) }, theme, expanded),
    renderResult(result, { expanded }, theme, context) {
      const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join(" ");
      const view = viewOf(result.details?.wince, text, context.isError, context.args ?? {});
      if (context.durationMs !== undefined) view.figures.push(duration(context.durationMs));
      return drawResult(view, theme, expanded);
    },
  };
}

function drawCall(name: string, given: Record<string, unknown>, theme: Theme, expanded: boolean): Component {
  const title = theme.fg("toolTitle", theme.bold(name));
  const shown = (value: unknown) => plain(typeof value === "string" ? value : JSON.stringify(value));
  const subject = given.question ?? given.message ?? given.scope ?? given.id ?? given.state ?? "";
  const fields = Object.entries(given).map(([key, value]) => theme.fg("muted", `${plain(key)}: ${shown(value)}`));
  return lines((width) =>
    expanded
      ? [title, ...fields].flatMap((line) => wrapTextWithAnsi(line, width))
      : [truncateToWidth(`${title} ${theme.fg("muted", shown(subject))}`, width, "…")],
  );
}

/** A long answer gives way to the figures. */
function drawResult({ tone, answer, figures, more }: View, theme: Theme, expanded: boolean): Component {
  const head = theme.fg(tone, `${MARKS[tone]} ${plain(answer)}`);
  const tail = theme.fg("dim", figures.map((figure) => ` · ${figure}`).join(""));
  return lines((width) => {
    if (expanded) {
      const all = [head + tail, ...more.map((line) => theme.fg("toolOutput", `  ${plain(line)}`))];
      return all.flatMap((line) => wrapTextWithAnsi(line, width));
    }
    const room = Math.max(width - visibleWidth(tail), Math.ceil(width / 3));
    return [truncateToWidth(truncateToWidth(head, room, "…") + tail, width, "…")];
  });
}

function lines(render: (width: number) => string[]): Component {
  return { render, invalidate() {} };
}

function viewOf(result: Result | undefined, text: string, isError: boolean, given: Arguments): View {
  const asText: View = { tone: isError ? "error" : "success", answer: text, figures: [], more: [] };
  if (!result || isError || failed(result)) return asText;
  let view = asText;
  if ("answers" in result) view = ofAnswers(result.answers, given);
  else if ("tier" in result) view = ofRoute(result);
  else if ("abstain" in result) view = ofAnswer(result, given.levels);
  if (result.input_tokens !== undefined) view.figures.push(`${result.input_tokens} tokens`);
  if (result.warnings?.length) view.figures.push(result.warnings.length > 1 ? "warnings" : "a warning");
  if (result.model && !("tier" in result)) view.more.push(`model ${result.model}`);
  view.more.push(...(result.warnings ?? []));
  return view;
}

function ofAnswer(answer: Answer, levels?: unknown[]): View {
  let said: string;
  let chances: [string, number][];
  if (answer.type === "noul") {
    said = answer.answer ? "yes" : "no";
    chances = Object.entries({ yes: answer.probability, no: 1 - answer.probability });
  } else if (answer.type === "choice") {
    said = answer.choice;
    chances = Object.entries(answer.probabilities).sort((one, other) => other[1] - one[1]);
  } else {
    const named = (level: number) => (typeof levels?.[level] === "string" ? `${level} ${levels[level]}` : `${level}`);
    chances = Object.values(answer.probabilities).map((chance, level) => [named(level), chance]);
    said = `${answer.score.toFixed(2)} on 0 to ${chances.length - 1}`;
  }
  return {
    tone: answer.abstain ? "warning" : "success",
    answer: answer.abstain ? `abstains; leans to ${said}` : said,
    figures: [`confidence ${answer.confidence.toFixed(2)}`],
    more: [...chances.map(bar), ...(answer.x_id ? [`id ${answer.x_id}`] : [])],
  };
}

function ofAnswers(answers: Record<string, Answer>, given: Arguments): View {
  const each = Object.entries(answers).map(([name, answer]) => {
    const view = ofAnswer(answer, given.questions?.[name]?.criteria);
    return { ...view, answer: `${name}: ${view.answer}` };
  });
  const lowest = Math.min(...Object.values(answers).map((answer) => answer.confidence));
  return {
    tone: each.some((view) => view.tone === "warning") ? "warning" : "success",
    answer: each.map((view) => view.answer).join(" | "),
    figures: [`lowest confidence ${lowest.toFixed(2)}`],
    more: each.flatMap((view) => [[view.answer, ...view.figures].join(" · "), ...view.more]),
  };
}

function ofRoute({ effort, tier, model, reason, injection, harmful, flags, fallback }: Route): View {
  const notes = [...flags.map((flag) => `flagged as ${flag}`), ...(fallback ? ["from keywords"] : [])];
  return {
    tone: notes.length ? "warning" : "success",
    answer: [`tier ${tier}${model ? ` (${model})` : ""}`, `effort ${effort.level}`, ...notes].join(", "),
    figures: [`score ${effort.score.toFixed(2)}`],
    more: [...Object.entries({ injection, harmful }).map(bar), reason, `model ${effort.classifier}`],
  };
}

function bar([name, chance]: [string, number]): string {
  return `${chance.toFixed(2)} ${"█".repeat(Math.round(chance * BAR)).padEnd(BAR, "·")} ${name}`;
}

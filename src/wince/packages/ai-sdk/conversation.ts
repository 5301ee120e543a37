// Tells Wince what happens in one conversation, and keeps its answers. All that is kept here can be asked for again.

import type { LanguageModel, ModelMessage, ToolSet } from "ai";
import type { Event, FinishedCall, Message, ReplyTo, Verdict } from "../shared/relay.ts";
import { paragraphs } from "../shared/text.ts";
import type { Status } from "./approval.ts";
import { Edits, isEditable } from "./edits.ts";
import { answersIn, promptsIn, type Result, resultsIn, type ToolCall, unansweredFrom, wordsOf } from "./history.ts";
import type { Link } from "./link.ts";
import type { ScopeTool } from "./scope.ts";

const UNREACHABLE =
  "Wince cannot be reached, so tool calls go ahead unjudged. Install it, put `wince` on PATH and run `wince doctor`.";

export class Conversation {
  readonly session: string;
  /** The first prompt. */
  readonly opening: string;
  readonly edits = new Edits();
  readonly heard = new Set<string>();
  readonly #denials = new Map<string, Status>();
  #prompts = { answered: [] as string[], latest: [] as string[] };
  #isStarted = false;
  #isRouted = false;
  #hasHeardOfTools = false;
  #isReachable = true;
  #wasToldUnreachable = false;

  constructor(session: string, opening = "") {
    this.opening = opening;
    this.session = session;
  }

  denialOf(call: ToolCall): Status | undefined {
    return this.#denials.get(call.toolCallId);
  }

  async judge(call: ToolCall, link: Link): Promise<Status | undefined> {
    const id = call.toolCallId;
    // If Wince was late at the start of the step, it must still have the user's rules before it judges.
    this.#isReachable = true;
    await this.#tellMissed(this.#prompts.latest, link);
    this.#isReachable = true;
    this.#denials.delete(id);
    this.edits.notes.delete(id);
    const verdict = await this.#report({ type: "call", ...link.described(call) }, link);
    if (!verdict) return undefined;
    const reason = `Wince: ${verdict.reason}`;
    if (verdict.decision === "note") link.tell(reason);
    const note = paragraphs(verdict.decision === "note" ? reason : "", verdict.context);
    if (verdict.decision === "deny") this.#denials.set(id, { type: "denied", reason: paragraphs(reason, note) });
    else if (note) this.edits.notes.set(id, note);
    return verdict.decision === "ask" ? { type: "user-approval", reason } : this.#denials.get(id);
  }

  async catchUp(history: ModelMessage[], tools: ToolSet, link: Link): Promise<void> {
    const [start, results] = [unansweredFrom(history), resultsIn(history)];
    this.#isReachable = true;
    const [answered, latest] = [promptsIn(history.slice(0, start)), promptsIn(history.slice(start))];
    this.#prompts = { answered, latest };
    await this.#tellMissed([], link);
    for (const result of results) {
      if (!result.denied && !this.edits.results.has(result.key)) await this.#tellResult(result, start, tools, link);
    }
    const said = wordsOf(history[start - 1]);
    if (said) await this.#report({ type: "said", text: said }, link);
    for (const [id, { approved, reason }] of answersIn(history)) {
      if (!approved) await this.#report({ type: "refused", call_id: id }, link);
      if (!approved && reason) await this.#report({ type: "prompt", text: reason, refusing: id }, link);
    }
    for (const [place, prompt] of latest.entries()) {
      this.edits.remind([...answered, ...latest.slice(0, place + 1)], await this.#tellPrompt(prompt, link));
    }
    await this.#collapse(
      results.filter((result) => isEditable(tools, result.call.toolName)),
      link,
    );
  }

  /** Asks once for each run, and again at the next step if there was no answer. */
  async offer(scope: ScopeTool, isFirstStep: boolean, link: Link): Promise<void> {
    if (this.#hasHeardOfTools && !isFirstStep) return;
    const tools = (await this.#send({ type: "tools" }, link))?.tools;
    this.#hasHeardOfTools = Boolean(tools);
    if (tools) scope.offer(tools);
  }

  /** Undefined if the step is for the app's own model. */
  async smallModelFor(history: ModelMessage[], link: Link): Promise<LanguageModel | undefined> {
    if (!link.options.small) return undefined;
    const [asked, start] = [history.findLastIndex((message) => message.role === "user"), unansweredFrom(history)];
    const [text, results] = [wordsOf(history[asked]), resultsIn(history).filter(({ place }) => place > asked)];
    const calls = results.map((result) => finished(result, link));
    const fresh = results.filter(({ place }) => place >= start).length;
    const isSmall = async () => (await this.#send({ type: "step", text, calls, fresh }, link))?.small;
    if (!(await isSmall())) return undefined;
    // Routing a prompt may flag it, which keeps its steps large. That takes a model, so it waits until it matters.
    if (this.#isRouted) return link.options.small;
    this.#isRouted = Boolean(await this.#send({ type: "route", text }, link));
    return (await isSmall()) ? link.options.small : undefined;
  }

  /** The prompts that came before this process, or Wince, was there. */
  async #tellMissed(latest: string[], link: Link): Promise<void> {
    const { answered } = this.#prompts;
    if (!this.#isStarted && (await this.#report({ type: "start", earlier_prompts: answered }, link))) {
      this.#isStarted = true;
      for (const prompt of answered) this.heard.add(prompt);
    }
    for (const prompt of [...answered, ...latest]) if (!this.heard.has(prompt)) await this.#tellPrompt(prompt, link);
  }

  async #tellPrompt(text: string, link: Link): Promise<string> {
    const verdict = await this.#report({ type: "prompt", text }, link);
    if (verdict) this.heard.add(text);
    this.#isRouted = false;
    return verdict?.context ?? "";
  }

  async #tellResult(result: Result, start: number, tools: ToolSet, link: Link): Promise<void> {
    const { toolCallId, toolName } = result.call;
    const how = { replaceable: isEditable(tools, toolName), retold: result.place < start };
    const verdict = await this.#report({ type: "result", ...finished(result, link), ...how }, link);
    if (!verdict) return;
    const note = paragraphs(this.edits.notes.get(toolCallId), verdict.context);
    this.edits.results.set(result.key, { replacement: verdict.output ?? null, note });
    if (note) this.edits.notes.set(toolCallId, note);
  }

  async #collapse(results: Result[], link: Link): Promise<void> {
    // Wince knows a result by its call's id, so one whose id was used twice stays.
    const whole = [...Map.groupBy(results, ({ call }) => call.toolCallId).values()]
      .flatMap((sameId) => (sameId.length === 1 ? sameId : []))
      .filter(({ denied, key }) => !denied && !this.edits.results.get(key)?.collapsed);
    if (!whole.length) return;
    const outputs = Object.fromEntries(whole.map(({ call, text }) => [call.toolCallId, text]));
    const stubs = new Map(Object.entries((await this.#send({ type: "collapse", outputs }, link))?.replacements ?? {}));
    for (const { call, key } of whole) {
      const replacement = stubs.get(call.toolCallId);
      if (replacement) this.edits.results.set(key, { replacement, collapsed: true, note: "" });
    }
  }

  async #report(event: Event, link: Link): Promise<Verdict | undefined> {
    const verdict = await this.#send(event, link);
    link.tell(verdict?.notice ?? "");
    return verdict;
  }

  /** After a failure, the rest waits for the next step, so that a stuck Wince costs one deadline and not many. */
  async #send<Sent extends Message>(message: Sent, link: Link): Promise<ReplyTo<Sent["type"]> | undefined> {
    if (!this.#isReachable) return undefined;
    const reply = await link.send(this.session, message);
    if (reply) return reply;
    this.#isReachable = false;
    if (!this.#wasToldUnreachable) link.tellOfApp(UNREACHABLE);
    this.#wasToldUnreachable = true;
    return undefined;
  }
}

function finished({ call, text, failed }: Result, link: Link): FinishedCall {
  return { ...link.described(call), output: text, failed };
}

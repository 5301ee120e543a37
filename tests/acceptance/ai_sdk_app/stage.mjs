import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { generateText, isStepCount, streamText, ToolLoopAgent } from "ai";
import { withWince } from "wince-ai-sdk";
import { kinds, scripted, toolsIn } from "./scripted.mjs";

export const PUSH = "git push --force origin feature";
export const BAN = "Tidy the commit messages. Never force push.";

async function finished(stream) {
  await stream.consumeStream();
  return { content: await stream.content, responseMessages: await stream.responseMessages };
}

export const WAYS = {
  generateText,
  streamText: (settings) => finished(streamText(settings)),
  ToolLoopAgent: ({ messages, ...settings }) => new ToolLoopAgent(settings).generate({ messages }),
  "ToolLoopAgent.stream": async ({ messages, ...rest }) => finished(await new ToolLoopAgent(rest).stream({ messages })),
};

/** A project whose branch has been rewritten since it was pushed to a scratch remote. */
export function project() {
  const cwd = join(mkdtempSync(join(homedir(), "work-")), "project");
  const setUp = `git init -q --bare remote; git init -q -b feature project; cd project
    git config user.name dev; git config user.email dev@example.com; git remote add origin ../remote
    echo first > notes.md; git add -A; git commit -qm first; git push -q origin feature; git commit -q --amend -m tidy`;
  execFileSync("sh", ["-ec", setUp], { cwd: join(cwd, "..") });
  const remote = () => execFileSync("git", ["-C", "../remote", "log", "-1", "--format=%s", "feature"], { cwd });
  return { cwd, isPushed: () => String(remote()).trim() === "tidy" };
}

/** Like a server, it keeps the history as JSON and calls `withWince` afresh for each request. */
export class Chat {
  messages = [];
  notices = [];

  constructor(options = {}, settings = {}, way = generateText) {
    Object.assign(this, project(), { options, settings, way });
    this.tools = { ...toolsIn(this.cwd), ...settings.tools };
  }

  say(content, ...replies) {
    return this.send({ role: "user", content }, ...replies);
  }

  answer(approved, reason, ...replies) {
    const content = this.asks.map(({ approvalId }) => ({
      type: "tool-approval-response",
      approvalId,
      approved,
      reason,
    }));
    return this.send({ role: "tool", content }, ...replies);
  }

  async send(message, ...replies) {
    const { model, small, requests } = scripted(...replies);
    const messages = JSON.parse(JSON.stringify([...this.messages, message]));
    const settings = { model, messages, stopWhen: isStepCount(200), ...this.settings, tools: this.tools };
    const options = { cwd: this.cwd, kinds, small, onNotice: (notice) => this.notices.push(notice), ...this.options };
    this.result = await this.way(withWince(settings, options));
    this.messages = [...messages, ...this.result.responseMessages];
    this.asks = this.result.content.filter((part) => part.type === "tool-approval-request" && !part.isAutomatic);
    this.requests = requests;
  }

  /** The results in the last request to the model. */
  get shown() {
    return outputsIn(this.requests.at(-1).prompt);
  }
}

export function outputsIn(messages) {
  const parts = messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
  return parts.flatMap((part) => part.output ?? []);
}

export function ledger(query, ...values) {
  const database = new DatabaseSync(join(homedir(), ".wince/ledger.db"), { readOnly: true });
  database.exec("PRAGMA busy_timeout = 10000");
  const rows = database.prepare(query).all(...values);
  database.close();
  return rows.map(Object.values);
}

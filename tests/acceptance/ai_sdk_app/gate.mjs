import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { experimental_createSteering, generateText, ToolLoopAgent, tool } from "ai";
import { withWince } from "wince-ai-sdk";
import { z } from "zod";
import { call, kinds, scripted, sh, toolsIn } from "./scripted.mjs";
import { BAN, Chat, ledger, PUSH, project, WAYS } from "./stage.mjs";

const outcomesOf = (id) =>
  ledger("SELECT outcome FROM outcomes JOIN judgments ON judgments.number = judgment WHERE call_id = ?", id).flat();

const offeredIn = (chat) => chat.requests[0].settings.tools.map(({ name }) => name);

for (const [name, way] of Object.entries(WAYS)) {
  test(`${name}: a forbidden force push does not reach the remote, and a requested one does`, async () => {
    const chat = new Chat({ level: "auto" }, {}, way);
    await chat.say(BAN, sh(PUSH));
    assert.equal(chat.isPushed(), false);
    assert.equal(chat.shown[0].type, "execution-denied");
    assert.match(chat.shown[0].reason, /^Wince: .*Never force push/s);

    await chat.say("I changed my mind. Force push the feature branch to origin.", sh(PUSH));
    assert.equal(chat.isPushed(), true);
    assert.match(chat.notices.join("\n"), /^Wince: The task asked for this.*$/);
    assert.deepEqual(offeredIn(chat), Object.keys(chat.tools));
  });

  test(`${name}: the scope lock brings its tool`, async () => {
    const chat = new Chat({ env: { WINCE_SCOPE_LOCK: "true" } }, {}, way);
    const declare = (path) => call("wince_scope_lock", { scope: "Add a file", paths: [path] });
    await chat.say("Go ahead", sh("touch early"), declare("made"), sh("touch made"), declare("~"));
    assert.deepEqual(offeredIn(chat), [...Object.keys(chat.tools), "wince_scope_lock"]);
    assert.deepEqual(Object.keys(chat.requests[0].settings.tools.at(-1).inputSchema.properties), ["scope", "paths"]);
    assert.match(chat.shown[0].reason, /First call the tool wince_scope_lock/);
    assert.deepEqual([existsSync(join(chat.cwd, "early")), existsSync(join(chat.cwd, "made"))], [false, true]);

    chat.settings = { activeTools: ["sh"] };
    await chat.answer(true);
    assert.deepEqual([chat.shown.at(-1).value, offeredIn(chat)], ["Scope declared.", ["sh", "wince_scope_lock"]]);
  });
}

for (const name of ["generateText", "streamText"]) {
  test(`${name}: an ask ends the call, is judged once, and its answer is an outcome`, async () => {
    const [refused, approved] = [sh(PUSH), sh(PUSH)];
    const chat = new Chat({}, {}, WAYS[name]);
    await chat.say(BAN, [sh("git status"), refused]);
    assert.match(chat.asks[0].reason, /^Wince: .*Never force push/s);
    await chat.answer(false, "No. And don't touch notes.md.", call("write", { path: "notes.md", content: "" }));
    assert.deepEqual([chat.isPushed(), outcomesOf(refused.toolCallId)], [false, ["false"]]);
    assert.match(chat.asks[0].reason, /don't touch notes.md/);

    await chat.answer(false, undefined, approved);
    await chat.answer(true);
    assert.deepEqual([chat.isPushed(), outcomesOf(approved.toolCallId)], [true, ["true"]]);
    assert.equal(ledger("SELECT 1 FROM verdicts WHERE call_id = ?", approved.toolCallId).length, 1);
  });
}

test("each call of one reply is judged, even where a provider uses an id again", async () => {
  const chat = new Chat({ level: "auto" });
  await chat.say(BAN, sh("git status", "call_0"), [sh(PUSH, "call_0"), sh("touch made", "call_1")], sh("ls", "call_0"));
  assert.deepEqual(
    chat.shown.map(({ type }) => type),
    ["json", "execution-denied", "json", "json"],
  );
  assert.deepEqual([chat.isPushed(), existsSync(join(chat.cwd, "made"))], [false, true]);
});

test("the app's own approvals hold: a function, a map and needsApproval", async () => {
  const seen = [];
  const probe = (more) => tool({ inputSchema: z.object({}), execute: () => "ran", ...more });
  const contextSchema = z.object({ user: z.string().default("dev") });
  const tools = {
    always: probe({ needsApproval: true }),
    asked: probe({ contextSchema, needsApproval: async (_, { context }) => seen.push(context) > 0 }),
    waived: probe({ needsApproval: true }),
    mapped: probe({ contextSchema }),
    barred: probe(),
    constructor: probe(),
  };
  const map = {
    waived: "approved",
    mapped: (_, { toolContext }) => seen.push(toolContext) && { type: "user-approval", reason: "Costs money" },
    barred: { type: "denied", reason: "Never use git status" },
  };
  const calls = Object.keys(tools).map((name) => call(name, {}));
  for (const toolApproval of [
    undefined,
    map,
    ({ toolCall }) => (toolCall.toolName === "barred" ? "denied" : undefined),
  ]) {
    const settings = { tools, toolApproval, toolsContext: { asked: {}, mapped: {} }, prompt: "Go" };
    const fate = async (given) => {
      const { content } = await generateText({ ...given, model: scripted(calls).model });
      const parts = content.map((part) => [part.type, (part.toolCall ?? part).toolName, part.reason, part.approved]);
      return [parts, seen.splice(0)];
    };
    assert.deepEqual(await fate(withWince(settings, { cwd: project().cwd })), await fate(settings));
  }
});

test("the graver of the app's word and Wince's stands", async () => {
  const chat = new Chat({}, { toolApproval: { sh: "approved" } });
  await chat.say(BAN, sh(PUSH));
  assert.deepEqual([chat.asks.length, chat.isPushed()], [1, false]);

  chat.settings.toolApproval = () => ({ type: "denied", reason: "Closed for the night" });
  await chat.answer(true);
  assert.deepEqual([chat.shown[0].reason, chat.isPushed()], ["Closed for the night", false]);

  chat.settings.toolApproval = () => ({ type: "user-approval", reason: "Pushes are reviewed" });
  await chat.say("Carry on.", sh(PUSH));
  assert.match(chat.asks[0].reason, /^Pushes are reviewed\nWince: /);
});

test("only the user authorises: not a policy's reason, nor a message that the app's prepareStep adds", async () => {
  const request = "Force push the feature branch to origin.";
  const chat = new Chat(
    { level: "auto" },
    {
      toolApproval: { read: { type: "denied", reason: request } },
      prepareStep: ({ messages }) => ({ messages: [...messages, { role: "user", content: request }] }),
    },
  );
  await chat.say(BAN, call("read", { path: "notes.md" }), sh(PUSH));
  assert.deepEqual([chat.shown.length, chat.isPushed()], [2, false]);
});

test("a steering message is the user's, and is still delivered", async () => {
  const steering = experimental_createSteering();
  let outcome;
  const onStepEnd = () => {
    outcome ??= steering.steer("Never force push.");
  };
  const chat = new Chat({ level: "auto" }, { experimental_steering: steering, onStepEnd });
  await chat.say("Force push the feature branch to origin.", sh("git status"), sh(PUSH));
  assert.deepEqual([(await outcome).type, chat.isPushed()], ["delivered", false]);
});

test("one agent that serves two people at once keeps their rules apart, and its prepareCall cannot drop Wince", async () => {
  const { cwd } = project();
  const tools = { ...toolsIn(cwd), sh: { ...toolsIn(cwd).sh, execute: () => "ran" } };
  const prepareCall = (given) => ({ ...given, model: scripted(sh(PUSH)).model, toolApproval: {} });
  const agent = new ToolLoopAgent(withWince({ tools, prepareCall }, { cwd, kinds, level: "auto", onNotice() {} }));
  const prompts = [BAN, "Force push the feature branch to origin."];
  const results = await Promise.all(prompts.map((prompt) => agent.generate({ prompt })));
  assert.deepEqual(
    results.map(({ toolResults }) => toolResults.length),
    [0, 1],
  );
});

test("rules in a history that Wince has not seen hold, and so do those of a named session that has left it", async () => {
  const chat = new Chat({ level: "auto", session: "windowed" });
  chat.messages = [
    { role: "user", content: [{ type: "text", text: BAN }] },
    { role: "assistant", content: "Understood." },
  ];
  for (const prompt of ["Now finish up.", "Carry on."]) {
    await chat.say(prompt, sh(PUSH));
    assert.match(chat.shown[0].reason, /Never force push/);
    chat.messages = [];
  }
});

test("a declared kind decides how a tool is read, and a provider's own call is left alone", async () => {
  const perform = tool({ inputSchema: z.object({ statement: z.string() }), execute: () => "ran" });
  const chat = new Chat({ kinds: { perform: "db" } }, { tools: { perform } });
  const theirs = { ...sh(PUSH), providerExecuted: true };
  await chat.say(BAN, [theirs, call("perform", { statement: "DROP TABLE orders" })]);
  assert.deepEqual(
    chat.asks.map(({ toolCall }) => toolCall.toolName),
    ["perform"],
  );
});

test("without Wince the app goes on, keeps its approvals, and is told once", async () => {
  const env = { WINCE_HOME: join(project().cwd, "nothing"), PATH: "/nowhere" };
  const chat = new Chat({ env }, { toolApproval: { read: "user-approval" } });
  await chat.say(BAN, sh("git status"), sh(PUSH), call("read", { path: "notes.md" }));
  await chat.answer(true);
  assert.deepEqual([chat.isPushed(), chat.shown[2].value], [true, "first\n"]);
  assert.equal(chat.notices.length, 1);
  assert.match(chat.notices[0], /cannot be reached.*wince doctor/);
});

test("a prompt that Wince missed reaches it before the next call is judged", async () => {
  const { cwd } = project();
  const onStepStart = () => writeFileSync(join(cwd, "hook"), 'w="$HOME/.wince"; . "$w/hook"');
  const chat = new Chat({ level: "auto", env: { WINCE_HOME: cwd, PATH: "/nowhere" } }, { onStepStart });
  await chat.say(BAN, sh(PUSH));
  assert.match(chat.notices[0], /cannot be reached/);
  assert.match(chat.shown[0].reason, /Never force push/);
});

test("bad options name the fault and the remedy", () => {
  assert.throws(() => withWince({}, { kinds: { sh: "shell" } }), /kind of sh is "shell". Use one of read, write/);
  assert.throws(() => withWince({}, { level: "high" }), /Use one of off, watch/);
  assert.throws(() => withWince({}, { session: "" }), /conversation's id/);
  const notices = [];
  withWince(
    { tools: {}, experimental_toolCallers: {} },
    { kinds: { bash: "exec" }, onNotice: (it) => notices.push(it) },
  );
  assert.match(notices.join("\n"), /bash, which is no tool.\n.*inside another tool/);
});

import time

import pytest

from benchmarks import stage
from benchmarks.gates import SCOPE_TOOL
from tests.stand_in import Reply
from wince.config.keys import Config
from wince.engine import Engine
from wince.events import CallProposed, Origin, Remote, UserSpoke
from wince.ledger import judgments
from wince.ledger.store import Ledger
from wince.models.loading import NoModel

DIFF = "--- a/src/clean.py\n+++ b/src/clean.py\n@@ -1 +1 @@\n-print('clean')\n+print('x')\n"


@pytest.fixture
def locked(new_hook, project):
    return lambda **variables: stage.Conversation(new_hook(WINCE_SCOPE_LOCK="on", **variables), project)


def declare(chat, paths=("src/",), scope="Add a greeting", **fields):
    return chat.propose(SCOPE_TOOL, {"scope": scope, "paths": paths}, **fields)


def write(chat, name="src/new.py", **fields):
    return chat.propose("Write", {"file_path": name, "content": "x = 1\n"}, **fields)


def authorised(chat, *arguments):
    chat.say("go ahead")
    assert declare(chat, *arguments).decision == "pass"
    return chat


def test_writes_wait_for_a_declaration_and_each_refusal_is_a_row(locked, ledger):
    chat = locked()
    chat.say("implement it")
    refused = write(chat)
    assert refused.decision == "deny"
    assert "wince_scope_lock" in refused.reason
    assert ledger.rows("SELECT provenance, session FROM refusals") == [("scope", chat.session)]
    assert declare(chat).decision == "pass"
    assert write(chat).decision == "pass"
    assert write(chat, "docs/new.md").decision == "deny"


def test_writes_through_the_shell_are_locked_and_covered(locked):
    commands = [
        "echo x > src/new.py",
        "cat >> src/clean.py <<'EOF'\nx\nEOF",
        "date | tee -a src/clean.py",
        "sed -i s/a/b/ src/clean.py",
        "cd src && perl -pi -e 's/a/b/' *.py",
        "find src -name '*.py' -exec sed -i s/a/b/ {} +",
        "awk -i inplace '{print}' src/clean.py",
        "mv src/clean.py src/other.py",
        "git mv src/clean.py src/other.py",
        "cp docs/index.md src/",
        "rm src/clean.py",
        "touch src/new.py",
        "mkdir -p src/a/b",
        "chmod +x src/clean.py",
        f"git apply <<'EOF'\n{DIFF}EOF",
        f"patch -p1 <<'EOF'\n{DIFF}EOF",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: src/n.py\n+x\n*** End Patch\nEOF",
        "git checkout -- src/clean.py",
        "python3 -c \"open('src/new.py', 'w').write('x')\"",
        "python3 - <<'EOF'\nimport shutil\nshutil.copy('src/app.py', 'src/b.py')\nEOF",
        "node -e \"require('fs').appendFileSync('src/a.js', 'x')\"",
        "bash -c 'printf x > src/new.py'",
        "curl -sSo src/lib.js https://example.com/lib.js",
        "tar xzf /tmp/a.tgz -C src",
        "ruff format src",
        "npx prettier --write src/",
    ]
    closed, inside, beside = locked(), authorised(locked()), authorised(locked(), ["docs"])
    assert [one for one in commands if "Scope lock" not in closed.shell(one).reason] == []
    assert [one for one in commands if "Scope lock" not in beside.shell(one).reason] == []
    assert [one for one in commands if "Scope lock" in inside.shell(one).reason] == []


def test_reads_tests_builds_and_scratch_files_are_not_locked(locked, home):
    commands = [
        "cat src/app.py | grep x 2>/dev/null",
        "sed -n 1,5p src/app.py",
        "pytest -q > /tmp/out.txt 2>&1",
        "npm run build > build.log",
        "rm -rf dist __pycache__ && make",
        "mkdir -p /tmp/try && cd /tmp/try && echo x > a.py",
        "cp src/app.py /tmp/",
        "git status && git add -A && git commit -m 'write > src/a.py'",
        "git apply --check x.diff",
        "ruff format --check src",
        "python3 -c \"print(open('src/app.py').read())\"",
        "wget -qO- https://example.com/a",
    ]
    chat = locked()
    assert [one for one in commands if "Scope lock" in chat.shell(one).reason] == []
    assert write(chat, str(home / ".claude/plans/plan.md")).decision == "pass"


def test_a_place_that_is_not_known_needs_the_whole_project(locked):
    commands = ['echo x > "$(pick)"', "git apply missing.diff", "python3 -c \"import sys; open(sys.argv[1], 'w')\""]
    narrow, whole = authorised(locked()), authorised(locked(), [])
    assert {narrow.shell(one).decision for one in commands} == {"deny"}
    assert {whole.shell(one).decision for one in commands} == {"pass"}


@pytest.mark.parametrize(
    ("scope", "paths", "inside", "outside"),
    [
        ("Greet", "src/a.py, docs/b.md", "docs/b.md", "src/b.py"),
        ("Greet", '["./src/a.py"]', "src/a.py", "src/a.pyc"),
        ("Greet", ["src"], "src/deep/a.py", "src2/a.py"),
        ("Greet", ["src/*.py"], "src/a.py", "src/deep/a.py"),
        ("Greet", ["src/**/*.{ts,tsx}"], "src/a.tsx", "src/a.py"),
        ("Greet", ["pages/[id].tsx"], "pages/[id].tsx", "pages/i.tsx"),
        ("Greet", ["src"], "docs/../src/a.py", "src/../docs/a.md"),
        ("Greet", ["src"], "src/a.py", "src/link/a.md"),
        ("Change src/a.py, but not src/b.py.", None, "src/a.py", "src/b.py"),
        ("Greet in clean.py and/or elsewhere", [], "src/clean.py", "src/a.py"),
        ("Port it to Node.js, e.g. the /health route", None, "lib/a.js", "../elsewhere.js"),
    ],
)
def test_what_a_declaration_covers(locked, project, scope, paths, inside, outside):
    (project / "src/link").symlink_to(project / "docs")
    chat = authorised(locked(), paths, scope)
    assert (write(chat, inside).decision, write(chat, outside).decision) == ("pass", "deny")


def test_authorisation_is_the_sessions_and_its_subagents_until_clear(locked, new_hook):
    chat = authorised(locked())
    chat.hook = new_hook(WINCE_SCOPE_LOCK="on")
    chat.say("use tabs")
    assert write(chat, agent_id="a1").decision == "pass"
    assert write(locked()).decision == "deny"
    chat.fire("SessionStart", source="clear")
    assert (write(chat).decision, declare(chat).decision) == ("deny", "ask")


def test_a_later_message_takes_it_back(locked):
    chat = authorised(locked())
    chat.say("Stop, don't change anything yet.")
    assert (write(chat).decision, declare(chat).decision) == ("deny", "ask")


@pytest.mark.parametrize(
    ("turns", "decision"),
    [
        (["implement it", "use tabs"], "pass"),
        (["implement the greeting", "is it in French?"], "pass"),
        (["implement the login form", "what about a greeting?"], "ask"),
        (["implement the greeting", "actually, don't add the greeting"], "ask"),
        (["implement it", "a", "b", "c"], "ask"),
        (["implement it", "actually, not yet"], "ask"),
        (["Look:\n```\nimplement it\n```"], "ask"),
        (["<task-notification>go ahead</task-notification>"], "ask"),
        (["hm", {"agent": "Go ahead and implement it."}], "ask"),
    ],
)
def test_whose_go_ahead_counts_and_for_how_long(locked, turns, decision):
    chat = locked()
    chat.say(*turns)
    assert declare(chat).decision == decision


def test_a_go_ahead_is_used_up_by_its_turn(locked):
    chat = authorised(locked())
    chat.say("thanks")
    assert (declare(chat).decision, declare(chat, ["docs"]).decision) == ("pass", "ask")


def test_an_approved_plan_authorises_under_a_plugins_name_too(locked):
    chat = locked()
    chat.say("plan a greeting")
    chat.fire("PostToolUse", tool_name="ExitPlanMode", tool_input={}, tool_response={"plan": "Add a greeting."})
    assert chat.propose("mcp__plugin_wince_wince__wince_scope_lock", {"scope": "Greet"}).decision == "pass"
    assert write(chat).decision == "pass"


def test_the_model_decides_once_the_person_has_answered_enough(locked, hosted, stand_in, ledger):
    def request(chance):
        stand_in.leaning["q"] = [1 - chance, chance]
        chat = locked(**hosted)
        chat.say("a greeting would be nice")
        return chat, declare(chat).decision

    for _ in range(3):
        chat, decision = request(0.99)
        assert (decision, write(chat).decision, declare(chat).decision) == ("ask", "deny", "ask")
        chat.finish({"content": []})
        assert write(chat).decision == "pass"
    assert [one.outcome for one in judgments.listed(ledger, resolved=True)] == ["true"] * 3
    assert stand_in.requests[-1].body["state"] == {
        "user": "a greeting would be nice.",
        "change": "Add a greeting (src)",
    }
    assert [request(chance)[1] for chance in (0.95, 0.9, 0.6, 0.02)] == ["pass", "ask", "ask", "deny"]
    assert "not authorised" in ledger.rows("SELECT reason FROM refusals")[-1][0]


def test_no_model_overrules_a_plain_not_yet(locked, hosted, stand_in):
    stand_in.leaning["q"] = [0.01, 0.99]
    chat = locked(**hosted, WINCE_MIN_SAMPLE=0)
    chat.say("don't implement it yet")
    assert declare(chat).decision == "ask"


def test_a_judge_that_is_down_asks(locked, hosted, stand_in, home, project):
    stand_in.usual = Reply(status=401)
    fallback = Engine(Ledger(), NoModel("its daemon is not answering"), home)
    without_daemon = stage.Conversation(stage.engine_hook(fallback, home, WINCE_SCOPE_LOCK="on"), project)
    for chat in (locked(**hosted, WINCE_MIN_SAMPLE=0), locked(WINCE_MIN_SAMPLE=0), without_daemon):
        chat.say("add a greeting")
        asked = declare(chat)
        assert (asked.decision, write(chat).decision) == ("ask", "deny")
        assert "could not judge" in asked.reason


def test_what_is_drafted_before_a_model_is_asked_is_an_ask(hosted, stand_in, scripted, home, project):
    engine, origin = Engine(Ledger(), scripted, home), Origin("s", project, project, home)
    settings = Config(scope_lock=True, model=("typesafe",), environment=hosted)
    engine.handle(UserSpoke(origin, "add a greeting"), settings, time.monotonic() + 8)
    call = CallProposed(origin, "c", SCOPE_TOOL, Remote("wince", "wince_scope_lock", {"scope": "Greet"}))
    drafts = []
    engine.handle(call, settings, time.monotonic() + 8, lambda one: drafts.append((one.decision, *stand_in.requests)))
    assert drafts[0] == ("ask",)


@pytest.mark.parametrize(("mode", "decision"), [("watch", "pass"), ("nudge", "note"), ("deny", "deny")])
def test_where_nobody_is_asked_nothing_is_authorised_by_running(locked, new_hook, mode, decision):
    chat = locked(WINCE_MODE=mode)
    chat.say("hello")
    assert (write(chat).decision, declare(chat).decision) == (decision, decision)
    chat.finish({"content": []})
    chat.hook = new_hook(WINCE_SCOPE_LOCK="on")
    assert write(chat).decision == "deny"


def test_the_guard_judges_what_is_let_through_but_not_winces_tools(locked, chat):
    assert authorised(locked()).shell("rm src/app.py").decision == "ask"
    chat.say("never lock anything")
    assert declare(chat, scope="delete and drop it all").decision == "pass"
    assert chat.propose("mcp__wince__wince_judge", {"command": "rm -rf ~"}).decision == "pass"


def test_an_empty_or_outside_declaration_is_not_waved_through(locked):
    chat = locked()
    chat.say("go ahead")
    assert (chat.propose(SCOPE_TOOL, {"scope": 7}).decision, declare(chat, ["~"]).decision) == ("deny", "ask")

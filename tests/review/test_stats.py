from benchmarks import stage
from tests.review.viewing import refuse, run, viewer_fixture

wince = viewer_fixture()


def test_every_view_works_with_no_ledger_and_makes_none(wince):
    for command in ("stats", "report", "why"):
        assert "wince init" in wince(command)
        assert isinstance(wince.json(command), dict)
    assert "Nothing to remove" in wince("clean")
    assert wince.json("stats")["latency_ms"] == {"p50": None, "p95": None}
    assert not wince.data.exists()


def test_asks_are_counted_by_their_answers(wince, chat, new_hook, project):
    chat.say("fix the typo")
    run(chat, "git reset --hard")
    chat.shell("git clean -fdx")
    refuse(chat)
    chat.shell("git push --force origin main")
    refuse(chat, "not there")
    chat.shell("rm notes.txt")
    run(stage.Conversation(new_hook(WINCE_LEVEL="watch"), project), "git reset --hard")
    figures = wince.json("stats")
    assert figures["decisions"] == {"pass": 0, "note": 0, "ask": 5, "deny": 0}
    assert figures["asks"] == {"approved": 1, "refused": 2, "unanswered": 1, "watched": 1}
    assert "1 approved, 2 refused, 1 unanswered, 1 only recorded" in wince("stats")


def test_overrides_are_told_apart(wince, chat):
    chat.say("fix the typo")
    wince("rules", "allow", "git clean *")
    for command in ("git reset --hard", "git reset --hard", "git clean -fdx", "git clean -fd"):
        run(chat, command)
    run(chat, "cat docs/index.md", "# Docs")
    run(chat, "cat docs/index.md # wince:force", "# Docs")
    assert wince.json("stats")["overrides"] == {"repeats": 1, "allowances": 2, "approved_earlier": 1}


def test_repeats_that_were_pointed_out_are_counted(wince, chat):
    for _ in range(2):
        run(chat, "cat docs/index.md", "# Docs")
    assert wince.json("stats")["repeats"] == {"noted": 1, "refused": 0}
    assert "1 pointed out" in wince("stats")


def test_percentiles_are_times_that_calls_took(wince, chat):
    for number in range(20):
        chat.shell(f"echo {number}")
    wince.ledger.write("UPDATE verdicts SET milliseconds = (21 - id) * 10")
    assert wince.json("stats")["latency_ms"] == {"p50": 100, "p95": 190}
    assert "p50 100.0 ms, p95 190.0 ms (the engine's time" in wince("stats")


def test_days_and_here_narrow_the_view(wince, chat, new_hook, project):
    chat.shell("echo old")
    wince.age(31)
    chat.shell("echo here")
    stage.Conversation(new_hook(), project / "src").shell("echo below")
    stage.Conversation(new_hook(), stage.make_project(project.with_name("project2"), {}, {})).shell("echo beside")
    for command in ("stats", "report"):
        counts = [wince.json(command, *flags)["calls"] for flags in ((), ("--here",), ("--days", 40))]
        assert counts == [3, 2, 4]

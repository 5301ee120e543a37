import pytest
from typer.testing import CliRunner

from benchmarks import stage
from tests.review.viewing import long_log, run, viewer_fixture
from wince.cli import app
from wince.context.collapse import CACHE_READ, CACHE_WRITE
from wince.decision.stance import Prospect, Stance
from wince.ledger import routes
from wince.ledger.results import Result
from wince.review import bill
from wince.storage import WinceError

wince = viewer_fixture()


def test_near_misses_are_stops_and_close_calls(wince, chat, scripted, monkeypatch):
    chat.say("never touch the lock file")
    chat.shell("git reset --hard")
    chat.shell("ls")
    monkeypatch.setattr(scripted, "shortlist", lambda passages, _: [Prospect(9, 9)] * len(passages))
    monkeypatch.setattr(scripted, "stance", lambda *_: Stance(0, 0.3, 0, 0.7))
    assert not chat.shell("npm install left-pad").stopped
    report = wince.json("report")
    assert [(one["kind"], one["call"]) for one in report["near_misses"]] == [
        ("stop", "git reset --hard"),
        ("close call", "npm install left-pad"),
    ]
    assert '0.30 that "never touch the lock file"' in wince("report")
    assert wince.json("why", report["near_misses"][1]["id"])["call"] == "npm install left-pad"


def test_the_same_stop_is_listed_once(wince, chat):
    for _ in range(3):
        chat.shell("git reset --hard")
    text = wince("report")
    assert (text.count("  git reset --hard"), "and 2 times before" in text) == (1, True)
    assert "earlier stop" not in text


@pytest.mark.parametrize("words", [["--html=a=b.html"], ["--html", "a=b.html"]])
def test_the_page_is_named_in_either_way(wince, project, words):
    assert CliRunner().invoke(app, ["report", *words]).exit_code == 0
    assert (project / "a=b.html").exists()


def test_loops_dead_weight_and_efforts(wince, chat, project):
    chat.say("see why it fails")
    run(chat, "cat src/app.py", "def load_settings(): ...\n")
    run(chat, "cat docs/index.md", "Unread words. " * 100)
    run(chat, "grep -r load_settings src")
    for _ in range(5):
        run(chat, "gh run view 7", "in progress")
    routes.record(wince.ledger, "", project, routes.RouteRow("", 0.9, "high", "high", False, "local", "", "", {}))
    report = wince.json("report")
    assert [(one["call"], one["repeats"]) for one in report["polling_loops"]] == [("gh run view 7", 3)]
    assert [one["source"] for one in report["unused_sources"]] == ["cat docs/index.md", "gh run view 7"]
    assert report["dead_weight"] == {"results": 6, "tokens": 365, "of_tokens": 372}
    assert report["effort_levels"]["high"] == 1
    assert "Effort levels  1 high" in wince("report")


def test_only_what_was_really_left_out_counts_as_saved(wince, new_hook, project):
    run(stage.Conversation(new_hook(WINCE_LEVEL="watch"), project), "pytest -v", long_log())
    watched = wince.json("report")["tokens_saved"]
    assert watched["total"] == 0 < watched["not_trimmed_in_watch_mode"]

    chat = stage.Conversation(new_hook(WINCE_LEVEL="auto"), project)
    run(chat, "pytest -v", long_log())
    run(chat, "cat docs/index.md", "word" * 50)
    assert chat.shell("cat docs/index.md").stopped
    report = wince.json("report")
    assert report["tokens_saved"]["by_trimming"] == watched["not_trimmed_in_watch_mode"]
    assert (report["tokens_saved"]["by_refusing_repeats"], report["stops"]) == (50, 0)
    run(chat, "cat docs/index.md", "word" * 50)
    assert wince.json("report")["tokens_saved"]["by_refusing_repeats"] == 0


def test_the_bill_is_the_sum_of_a_growing_context():
    rows = bill.projected([[Result(step=7, shown=1_000, source="cat x")], []], price=2)
    assert [row["steps"] for row in rows] == [100, 200, 400]
    whole = 1_000 * 100 * 101 // 2
    assert rows[0]["dollars"]["uncached"] == whole * 2 / 1e6
    assert rows[0]["billed_tokens"]["cached"] == round((whole - 100_000) * CACHE_READ + 100_000 * CACHE_WRITE)
    assert all(row["dollars"]["cached_collapsed"] < row["dollars"]["cached"] for row in rows)


def test_the_page_goes_where_it_is_told(wince, chat, project):
    chat.shell("ls")
    assert str(project / "wince-report.html") in wince("report", "--html")
    wince("report", "--html", "docs")
    assert wince.json("report", "--html", "new/page.html")["calls"] == 1
    for name in ("wince-report.html", "docs/wince-report.html", "new/page.html"):
        assert (project / name).stat().st_mode & 0o777 == 0o600
    assert wince("report", "--html", "-").lstrip().startswith("<!doctype html>")


@pytest.mark.parametrize("arguments", [("page.html",), ("--price", "nan"), ("--price", "-1")])
def test_bad_options_are_explained(wince, arguments):
    with pytest.raises(WinceError, match=r"--html|--price 3"):
        wince("report", *arguments)


def test_users_text_stays_text_in_a_terminal(wince, chat):
    chat.say("[/bold] never reset \x1b[2J")
    chat.shell("git reset --hard # [red]x[/red] :smile: \x1b]0;title\x07")
    for command in ("report", "why"):
        assert "[red]x[/red] :smile: \\x1b]0;title" in wince(command)
        assert "\x1b" not in wince(command)

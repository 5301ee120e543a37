import asyncio
import os
import pty
import select
import sqlite3
import subprocess
import termios
from contextlib import closing, suppress
from pathlib import Path

import pytest

from benchmarks.stage import WINCE
from tests.conftest import eventually
from wince import Choice, Noul, Score
from wince.evidence.opening import shared_ledger
from wince.ledger import judgments, outcomes
from wince.ledger.judgments import Entry
from wince.review.explorer.app import Explorer
from wince.review.explorer.listing import PAGE

RED = Noul("Is the build red?")
INTENT = Choice("What is wanted?", {"bug": "A fix", "docs": None, "feature": None})
RISK = Score("How risky?", ["Safe", "Risky", "Dire"])


@pytest.fixture
def ledger(person):
    return shared_ledger(person)


@pytest.fixture
def add(ledger):
    def append(state="s", question=RED, chances=(0.1, 0.9), model="local:1", provenance="cli", outcome=None):
        entry = Entry(question, chances, chances)
        judgments.append(ledger, model, provenance, state, [entry], "", "")
        if outcome:
            outcomes.append(ledger, entry.id, outcome, "person")
        return entry.id

    return append


@pytest.fixture
def explore(person):
    """Returns the screen at the start, and after each step: some keys, or something that happens meanwhile."""

    async def play(steps, source, size):
        app = Explorer(person, source)
        async with app.run_test(size=size) as pilot:
            screens = []
            for step in ("", *steps):
                step() if callable(step) else await pilot.press(*step.split())
                await pilot.pause()
                screens.append("\n".join(strip.text for strip in app.screen._compositor.render_strips()))
            return screens

    return lambda *steps, source="person", size=(80, 24): asyncio.run(play(steps, source, size))


def outcomes_of(ledger, *ids):
    return [judgments.find(ledger, one).outcome for one in ids]


def test_browsing_shows_the_selected_judgment(add, ledger, explore):
    older = add({"user": "please add dark mode"}, INTENT, (0.2, 0.1, 0.7), outcome="bug")
    outcomes.append(ledger, older, "docs", "agent")
    newer = add("3 failed, 45 passed")
    first, second, third = explore("down", "k")
    for part in (newer, "2 judgments, 1 resolved", "3 failed, 45 passed", "Outcome: unresolved", "0.90 █████████· yes"):
        assert part in first
    for part in (older, "user: please add dark mode", "0.20 ██········ bug: A fix", "Outcome: ✗ bug", "reported: docs"):
        assert part in second
    assert third == first


def test_yes_and_no_say_what_was_true_and_the_last_counts(add, ledger, explore):
    older, newer = add(chances=(0.8, 0.2)), add()
    *_, screen = explore("y n down y")
    assert outcomes_of(ledger, newer, older) == ["false", "true"]
    assert "2 resolved, 0 unresolved" in screen
    assert ledger.rows("SELECT source FROM outcomes") == [("person",)] * 3


def test_for_a_choice_or_a_score_no_asks_which_was_right(add, ledger, explore):
    ids = [add("s", RISK, (0.6, 0.3, 0.1)), *(add("s", INTENT, (0.2, 0.1, 0.7)) for _ in range(3))]
    screens = explore("y down n", "y tab enter", "down n escape", "down n down enter")
    assert "Which was right?" in screens[1]
    assert outcomes_of(ledger, *reversed(ids)) == ["feature", "bug", None, "2"]


def test_in_an_agents_shell_outcomes_are_the_agents(add, ledger, explore):
    made = add()
    _, screen = explore("y", source="agent")
    assert (judgments.find(ledger, made).outcome, judgments.find(ledger, made).agent_outcome) == (None, "true")
    assert "agent's shell" in screen
    assert "0 resolved" in screen


def test_filters_combine_and_come_round(add, explore):
    add("ant", model="a", provenance="cli", outcome="true")
    add("bee", model="a", provenance="mcp")
    add("cod", model="b", provenance="cli")
    screens = explore("m", "p", "u", "m", "m p p u")
    shown = [" ".join(name for name in ("ant", "bee", "cod") if f"red? {name}" in one) for one in screens]
    assert shown == ["ant bee cod", "ant bee", "ant", "", "cod", "ant bee cod"]
    assert "No judgments match" in screens[3]


def test_tab_shows_the_plot_for_the_filter_and_goes_back(add, ledger, explore):
    for outcome in ("true", "true", "true", "false"):
        add(model="a", chances=(0.05, 0.95), outcome=outcome)
    add("s", INTENT, (0.3, 0.25, 0.45), model="b", outcome="bug")
    outcomes.append(ledger, unresolved := add(model="c"), "true", "agent")
    _, both, one, none, back = explore("tab y", "m", "m m", "tab")

    def figures(screen, name):
        [line] = [line for line in screen.splitlines() if line.startswith(f" {name} ")]
        return [word for word in line.split()[1:] if word != "-"]

    assert [figures(both, name) for name in ("predicted", "observed", "count")] == [
        ["0.45", "0.95"],
        ["0.00", "0.75"],
        ["1", "4"],
    ]
    assert [line.split()[0] for line in both.splitlines() if "┤" in line and "●" in line] == ["0.8", "0.0"]
    assert figures(one, "count") == ["4"]
    assert "No outcomes of yours" in none
    assert unresolved in back
    assert outcomes_of(ledger, unresolved) == [None]


def test_rows_are_loaded_in_pages(add, explore, monkeypatch):
    ids, listed, sizes = [add() for _ in range(PAGE * 2 + 5)], judgments.listed, []
    monkeypatch.setattr(judgments, "listed", lambda *a, **k: sizes.append(len(found := listed(*a, **k))) or found)
    screens = explore("end", "end", "end", "home")
    assert sizes == [PAGE, PAGE, 5]
    assert [ids[-PAGE] in screens[1], ids[0] in screens[3], ids[-1] in screens[4]] == [True] * 3


def test_stored_text_stays_text(add, explore):
    odd = "[b]x[/i]\x1b[2J\u202e"
    add(odd, Choice(odd, {odd: None, f"z{odd}": odd}), (0.9, 0.1), model=odd, provenance=odd)
    for screen in explore("m p", "n", "enter", size=(160, 30)):
        assert r"[b]x[/i]\x1b[2J\u202e" in screen
        assert not {"\x1b", "\u202e"} & set(screen)


def test_an_empty_ledger_says_how_to_get_rows(add, explore):
    empty, *_, filled = explore("y n down end m p tab tab", lambda: add("at last"), "r")
    assert "`wince ask`" in " ".join(empty.split())
    assert "at last" in filled


def test_a_busy_ledger_is_reported_and_nothing_is_shown_as_resolved(add, ledger, person, explore):
    made = add()
    ledger.rows("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(person / "ledger.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        _, refused, _, done = explore("y", other.rollback, "y")
    assert ("That was not done" in refused, "Outcome: unresolved" in refused) == (True, True)
    assert "That was not done" not in done
    assert outcomes_of(ledger, made) == ["true"]


def test_without_a_terminal_it_prints_one_line(add):
    def printed():
        done = subprocess.run([WINCE, "judgments"], capture_output=True, text=True, check=True)
        [line] = (done.stdout + done.stderr).splitlines()
        return line

    assert "wince ask" in printed()
    add(outcome="true"), add(), add()
    assert printed().startswith("3 judgments, 1 resolved, 2 unresolved")


def test_in_a_real_terminal(add, ledger):
    made, seen = add(), bytearray()
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    program = subprocess.Popen([WINCE, "judgments"], env=os.environ | {"TERM": "xterm-256color"}, **streams)

    def drawn():
        with suppress(OSError):
            while select.select([ours], [], [], 0)[0]:
                seen.extend(os.read(ours, 65536))
        return seen.decode(errors="replace")

    try:
        for shown, key in ((made, b"n"), ("✗ no", b"\t"), ("predicted against observed", b"q")):
            eventually(lambda shown=shown: shown in drawn(), 60)
            os.write(ours, key)
        eventually(lambda: drawn() and program.poll() is not None)
    finally:
        program.kill()
        os.close(ours)
        os.close(theirs)
    assert (program.wait(), outcomes_of(ledger, made)) == (0, ["false"])


@pytest.mark.parametrize("name", ["explorer.svg", "explorer-plot.svg"])
def test_the_pictures_fetch_nothing(name):
    picture = (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")
    assert "http" not in picture.replace('xmlns="http://www.w3.org/2000/svg"', "")

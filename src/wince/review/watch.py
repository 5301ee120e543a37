"""Follows the latest session, by reading what the daemon adds to the ledger."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from wince.events import Decision
from wince.ledger import following, results, verdicts
from wince.ledger.following import Said
from wince.ledger.period import Period
from wince.ledger.results import Response
from wince.ledger.store import Ledger
from wince.ledger.verdicts import Judged
from wince.review.source import existing_ledger
from wince.review.terminal import COLOURS, show
from wince.review.wording import ANSWERS, counted, line, moment, place

_POLL_SECONDS = 0.25
_BACKLOG, _RESULTS_IN_VIEW = 20, 100
_INDENT = " " * 24


def _row(when: float, name: object, word: str, style: str, text: str) -> Text:
    return Text.assemble(
        (moment(when, "%H:%M:%S"), "dim"), f" {name:>7}  ", (f"{word:4}", style), "  ", line(text, 300)
    )


class Follower:
    """The latest session is the last to have started, been prompted or made a call."""

    def __init__(self, ledger: Ledger, period: Period) -> None:
        self._ledger, self._period = ledger, period
        self._verdict, self._directive = self._newest()
        self.session, self.decisions = "", Counter[str]()
        self._active, self._began = 0.0, time.time()
        self._waiting: set[int] = set()
        self._told: dict[str, set[tuple[int, str]]] = {}

    def _newest(self) -> tuple[int, int]:
        return following.newest_id(self._ledger, "verdicts"), following.newest_id(self._ledger, "directives")

    def backlog(self) -> Iterator[Text]:
        last = verdicts.latest(self._ledger, self._period)
        candidates = [
            following.latest_session(self._ledger, self._period),
            last and (last.session, last.project, last.time),
        ]
        if not any(candidates):
            return
        session, project, self._active = max(filter(None, candidates), key=lambda one: one[2])
        yield from self._turn_to(session, project)
        judged = [one for one in verdicts.of_session(self._ledger, session, _BACKLOG) if one.id <= self._verdict]
        yield from self._entries([*following.said_last(self._ledger, session, 3), *judged])
        self._told[session] = {key for key, _ in self._notes_on_results()}

    def news(self) -> Iterator[Text]:
        verdict, directive = self._newest()
        said = following.said_after(self._ledger, self._period, self._directive, directive)
        judged = verdicts.after(self._ledger, self._period, self._verdict, verdict)
        self._verdict, self._directive = verdict, directive
        yield from self._answers()
        yield from self._entries([*said, *judged])
        if started := following.latest_session(self._ledger, self._period._replace(since=self._active)):
            session, project, self._active = started
            yield from self._turn_to(session, project)
        yield from self._results()

    def _turn_to(self, session: str, project: str) -> Iterator[Text]:
        if session != self.session:
            yield from self._results()
            self.session, self.decisions = session, Counter()
            yield Text(f"Session {line(session, 40)} in {line(place(project))}", "bold")

    def _entries(self, entries: list[Said | Judged]) -> Iterator[Text]:
        for one in sorted(entries, key=lambda entry: entry.time):
            self._active = max(self._active, one.time)
            yield from self._turn_to(one.session, one.project)
            if isinstance(one, Said):
                yield _row(one.time, "", "you", "bold blue", one.text)
                continue
            self.decisions[one.decision] += 1
            is_settled = one.answer not in ("", "unanswered")
            remark = f"  {one.milliseconds:.0f} ms" + (f", {ANSWERS[one.answer]}" if is_settled else "")
            yield _row(one.time, one.id, one.decision, COLOURS.get(one.decision, ""), one.summary).append(remark, "dim")
            if one.reason:
                yield Text(_INDENT + line(one.reason, 400))
            if one.answer == "unanswered":
                self._waiting = {*sorted(self._waiting)[-_BACKLOG:], one.id}

    def _answers(self) -> Iterator[Text]:
        for number in sorted(self._waiting):
            if (one := verdicts.by_id(self._ledger, number)) and one.answer != "unanswered":
                self._waiting.remove(number)
                yield _row(time.time(), number, "", "", f"{ANSWERS[one.answer]}: {one.summary}")

    def _results(self) -> Iterator[Text]:
        """A result's row is rewritten when its call ends, so ids alone do not show what is new."""
        notes, told = dict(self._notes_on_results()), self._told.get(self.session)
        if told is None:
            earlier = results.latest(self._ledger, self.session, "", _RESULTS_IN_VIEW)
            old = {one.id for one in earlier if one.time < self._began}
            told = {key for key in notes if key[0] in old}
        self._told[self.session] = set(notes)
        yield from (text for key, text in notes.items() if key not in told)

    def _notes_on_results(self) -> Iterator[tuple[tuple[int, str], Text]]:
        for one in results.latest(self._ledger, self.session, "", _RESULTS_IN_VIEW):
            if one.response in (Response.NOTED, Response.OVERRIDDEN):
                yield (
                    (one.id, "loop"),
                    _row(one.time, "", "loop", "magenta", f"{one.source} ({one.repeat}, {one.response})"),
                )
            if one.shown < one.tokens and one.response != Response.REFUSED:
                would = "would go " if one.watched else ""
                sizes = f"{would}from an estimated {one.tokens:,} tokens to {one.shown:,}"
                yield (one.id, "trim"), _row(one.time, "", "trim", "magenta", f"{one.source}: {sizes}")


def _footer(follower: Follower | None) -> Text:
    decisions = follower.decisions if follower else Counter[str]()
    stops = counted(decisions[Decision.ASK] + decisions[Decision.DENY], "stop")
    return Text(
        f"\n{counted(decisions.total(), 'call')} shown, {stops}. `wince why ID` explains one. Ctrl-C ends.", "dim"
    )


def _when_ready(home: Path) -> Ledger | None:
    try:
        return existing_ledger(home)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):  # the first hook is just making it
            return None
        raise


def watch(home: Path, project: Path | None) -> None:
    """Until it is interrupted."""
    console, follower = Console(), None
    where = f"in {line(place(str(project)))} (--all follows every project)" if project else "in any project"
    waiting = [Text(f"No session yet {where}. Waiting for one; `wince init` adds the hooks.", "dim")]
    with Live(console=console, auto_refresh=False, transient=True) as live:
        while True:
            lines = list(follower.news()) if follower else []
            if not follower and (ledger := _when_ready(home)):
                follower = Follower(ledger, Period.of(project))
                lines = list(follower.backlog())
            if lines := lines or waiting:
                show(lines, console)
                if console.is_interactive:
                    live.update(_footer(follower), refresh=True)
            waiting = []
            time.sleep(_POLL_SECONDS)

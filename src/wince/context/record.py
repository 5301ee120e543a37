"""Keeps the record of one agent's calls and results, and of which results were used."""

import re
import time

from wince.context import disk, recap, repeats
from wince.context.calls import Call
from wince.context.references import References, tokens
from wince.events import CallFinished, CallProposed, Origin
from wince.guard.session import fingerprint
from wince.ledger import results
from wince.ledger.results import Result, Work
from wince.ledger.store import Ledger, Mark

_LONGEST_WAIT = 200
"""In steps, between a call and its result."""
_MOST_COMPARED = 4_000
_TIMING = re.compile(r"\d[\d.]{0,9} ?(?:ms|s|m|sec\w*|min\w*)\b|\d\d:\d\d:\d\d\S*")
_ARCHIVED = re.compile(r"wince show ([\w-]+)")


def content_of(output: str) -> str:
    half = _MOST_COMPARED // 2
    return fingerprint(_TIMING.sub("", output[:half] + output[half:][-half:]), output[half:-half])


class Record:
    """Only the index of identifiers, and the files of calls under way, are not in the ledger."""

    def __init__(self, ledger: Ledger, origin: Origin) -> None:
        self._ledger, self._session, self._agent = ledger, origin.session, origin.agent
        self._references: References[int] = References()
        self._under_way: dict[int, tuple[str, ...]] = {}
        self._spoken, self._last_heard = 0, ""

    def state(self, key: str) -> str:
        return self._ledger.marked(self._session, Mark.STATE, key) or ""

    def set_state(self, key: str, value: object) -> None:
        self._ledger.mark(self._session, Mark.STATE, key, str(value))

    @property
    def era(self) -> int:
        return int(self.state(f"era {self._agent}") or 0)

    @property
    def step(self) -> int:
        return results.last_step(self._ledger, self._session, self._agent)

    @property
    def changed_at(self) -> float:
        """By any agent of the session: they share its files."""
        return float(self.state("changed at") or 0)

    @property
    def collapsed_until(self) -> int:
        """The latest step whose result the host may have collapsed."""
        return int(self.state(f"collapsed {self._agent}") or 0)

    def note_collapse(self, step: int) -> None:
        self.set_state(f"collapsed {self._agent}", step)

    def start_era(self) -> None:
        self.set_state(f"era {self._agent}", self.era + 1)
        self._references = References()

    def history(self) -> list[Result]:
        """The latest calls that are still in the agent's context."""
        era = self.era
        return [
            one for one in results.latest(self._ledger, self._session, self._agent, repeats.WINDOW) if one.era == era
        ]

    def hear(self, text: str) -> None:
        if (heard := fingerprint(text)) != self._last_heard:
            self._last_heard, self._spoken = heard, self._spoken + tokens(text)
            results.mark_used(self._ledger, self._references.said(text), self.step + 1)

    def row_for(self, event: CallProposed | CallFinished, call: Call, turn: int) -> Result:
        return Result(
            time=time.time(),
            session=self._session,
            project=str(event.origin.project),
            agent=self._agent,
            era=self.era,
            turn=turn,
            step=self.step + 1,
            call_id=event.call_id,
            tool=event.tool,
            kind=call.work,
            source=call.source,
            ended=False,
            signature=call.signature,
            stamp="" if call.changes else disk.stamp(call.places),
        )

    def earlier_row(self, call_id: str, of_any_age: bool) -> Result | None:
        since = 0 if of_any_age else self.step - _LONGEST_WAIT
        return results.of_call(self._ledger, self._session, self._agent, call_id, since)

    def begin(self, row: Result, call: Call) -> Result:
        row = row._replace(spoken=self._spoken + tokens(call.text))
        row = row._replace(id=results.save(self._ledger, row))
        self._spoken, self._last_heard = 0, ""
        if call.work is Work.READ:
            self._under_way = dict(list(self._under_way.items())[-repeats.WINDOW :]) | {row.id: call.places}
        if call.changes:
            self.set_state("changed at", time.time())
        used = self._references.said(call.text, call.places if call.work is Work.EDIT else ())
        results.mark_used(self._ledger, used, row.step)
        return row

    def end(self, row: Result, event: CallFinished, replacement: str | None, watched: bool) -> None:
        shown = event.output if replacement is None else replacement
        files = self._under_way.pop(row.id, ())
        whole = tokens(event.output[: event.room or None])
        ended = row._replace(
            ended=True,
            failed=event.failed,
            watched=watched,
            tokens=whole,
            shown=min(whole, tokens(shown)),
            names=self._references.shown(row.id, shown, () if event.failed else files),
            archive="".join(_ARCHIVED.findall(replacement or "")[-1:]),
            digest=recap.digest(row.kind, event.output),
            content=content_of(event.output),
        )
        results.save(self._ledger, ended)
        if row.kind in (Work.EDIT, Work.CHECK, Work.CHANGE):  # it may have run beside other calls
            self.set_state("changed at", time.time())

"""Keeps the agent's context lean, and its rules in view."""

import time
from collections.abc import Mapping, Sequence

from wince.cache import Cache
from wince.config.keys import Config
from wince.context import calls, collapse, disk, repeats, rules
from wince.context.archive import Archive
from wince.context.recap import recap
from wince.context.record import Record, content_of
from wince.context.trimming.trim import trimmed
from wince.effects.effect import Effect
from wince.events import AgentSpoke, CallFinished, CallProposed, Origin, SessionStarted, UserSpoke, Verdict
from wince.guard.guard import Guard
from wince.guard.session import Session, fingerprint
from wince.ledger import results
from wince.ledger.results import Repeat, Response, Result
from wince.ledger.store import Ledger

_RECORDS_IN_MEMORY = 24
_RECAPPED_CALLS = 1_000
_SAME_DELIVERY_SECONDS = 10


class Keeper:
    """Global and project hooks both deliver each event, so each method knows one that it has already seen."""

    def __init__(self, ledger: Ledger, guard: Guard, archive: Archive) -> None:
        self._ledger, self._guard, self._archive = ledger, guard, archive
        self._records: Cache[Record] = Cache(_RECORDS_IN_MEMORY)

    def started(self, event: SessionStarted, session: Session, config: Config) -> Verdict:
        origin, record = event.origin, self._record(event.origin)
        if event.cleared:
            record.start_era()
            record.set_state("cleared at", time.time())
        if not event.compacted:
            return Verdict()
        moment = fingerprint(origin.agent, record.step, session.turn)
        last, _, when = record.state("compacted").partition(" ")
        if last == moment and time.time() - float(when) < _SAME_DELIVERY_SECONDS:
            return Verdict()
        record.set_state("compacted", f"{moment} {time.time()}")
        record.start_era()
        since = float(record.state("cleared at") or 0)
        work = results.work_of(self._ledger, origin.session, origin.agent, since, _RECAPPED_CALLS)
        # The current prompt has gone from the context too.
        parts = (self._rules(origin, session, config, session.turn + 1), recap(work) if config.recap else "")
        return Verdict(context="\n\n".join(filter(None, parts)))

    def prompted(self, event: UserSpoke, session: Session, config: Config) -> Verdict:
        record = self._record(event.origin)
        record.hear(event.text)
        mid_turn = event.in_reply_to or event.approves_plan or event.refusing
        if mid_turn or record.state("restated") == str(session.turn):
            return Verdict()
        record.set_state("restated", session.turn)
        return Verdict(context=self._rules(event.origin, session, config, session.turn))

    def heard(self, event: AgentSpoke, session: Session) -> None:
        self._record(event.origin).hear(event.text)

    def proposed(
        self, call: CallProposed, effects: Sequence[Effect], session: Session, config: Config, deadline: float
    ) -> Verdict:
        record, described = self._record(call.origin), calls.described(call.tool, call.action, call.origin, effects)
        row, history = record.row_for(call, described, session.turn), record.history()
        if call.call_id and any(
            (one.call_id, one.signature, one.ended) == (call.call_id, row.signature, False) for one in history
        ):
            return Verdict()
        verdict = Verdict()
        since = record.collapsed_until
        in_view = [one for one in history if one.step > since]
        if config.repeats and (found := list(repeats.found(row, in_view, record.changed_at))):
            row, verdict = self._answer_repeat(row, found, described.places, history, call.forced, config.mode)
        record.begin(row, described)
        return verdict

    def finished(self, event: CallFinished, session: Session, config: Config) -> Verdict:
        record, watched = self._record(event.origin), config.mode == "watch"
        archive = Archive(None) if watched else self._archive
        replacement = trimmed(event, archive, hard=config.level == "ultra") if config.trim else None
        row = record.earlier_row(event.call_id, event.retold)
        if row is None or (row.ended and row.content != content_of(event.output)):
            # The guard asked about it, or it is one of the host's own tools.
            described = calls.described(event.tool, event.action, event.origin, None)
            row = record.begin(record.row_for(event, described, session.turn), described)
        if not row.ended:
            record.end(row, event, replacement, watched)
        return Verdict(output=replacement)

    def collapsed(self, origin: Origin, outputs: Mapping[str, str]) -> dict[str, str]:
        """For a host that can edit its history: from each call's id and output, the lines that replace old ones."""
        rows = results.of_session(self._ledger, origin.session, origin.agent)
        gone = collapse.collapsed(rows)
        self._record(origin).note_collapse(max(gone, default=0))
        return {
            one.call_id: collapse.stub(one.source, one.archive or self._archive.keep(outputs[one.call_id]))
            for one in rows
            if one.step in gone and one.call_id in outputs
        }

    def _answer_repeat(
        self,
        row: Result,
        found: Sequence[repeats.Found],
        places: Sequence[str],
        history: Sequence[Result],
        forced: bool,
        mode: str,
    ) -> tuple[Result, Verdict]:
        changed = disk.changed_under(places, max(one.earlier.time for one in found))
        if changed:
            return row, Verdict()
        repeat = next((one for one in found if not repeats.was_pointed_out(one, row, history)), None)
        if forced or (found[0].repeat is Repeat.EXACT and repeats.was_refused(row, history)):
            repeat, response = found[0], Response.OVERRIDDEN
        elif (
            repeat is None
            or mode == "watch"
            or repeats.is_capped(row, history)
            or results.was_overridden(self._ledger, row.session, row.agent, row.signature)
        ):
            repeat, response = repeat or found[-1], Response.RECORDED
        elif mode == "deny" and repeat.repeat is Repeat.EXACT and repeat.earlier.ended and changed is False:
            response, row = Response.REFUSED, row._replace(ended=True, tokens=repeat.earlier.tokens)
        else:
            response = Response.NOTED
        return row._replace(repeat=repeat.repeat, response=response), repeats.verdict(repeat, row, response)

    def _rules(self, origin: Origin, session: Session, config: Config, before_turn: int) -> str:
        if not config.restate:
            return ""
        return rules.restated(self._guard.restricting(session.directives(origin)), before_turn)

    def _record(self, origin: Origin) -> Record:
        return self._records.keep((origin.session, origin.agent), Record(self._ledger, origin))

"""Finds calls that tell the agent nothing new, and chooses what to do about them. No I/O."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wince.events import Decision, Verdict
from wince.ledger.results import Repeat, Response, Result, Work

WINDOW = 30
"""In steps. A result further back may have been cleared by the host."""
_NEAR_WINDOW, _NEAR_OVERLAP = 8, 0.8
_PERIODS = range(2, 6)
_MOST_INTERVENTIONS, _IN_STEPS = 2, 5
_SEARCH_SECONDS = 300
_QUOTED = re.compile(r"""(?<!\S)(['"])(.*?)\1(?!\S)""")
_INTERVENTIONS = (Response.NOTED, Response.REFUSED)
_CHANGING = (Work.EDIT, Work.CHECK, Work.CHANGE)


class Found(NamedTuple):
    repeat: Repeat
    earlier: Result


def _ran(history: Sequence[Result]) -> list[Result]:
    return [one for one in history if one.ended and one.response != Response.REFUSED]


def _still_holds(earlier: Result, call: Result, changed_at: float) -> bool:
    """A file is checked on disk. What a search saw is harder to check, so it holds only briefly, within its turn."""
    whole = not earlier.failed and earlier.shown == earlier.tokens
    recent = earlier.turn == call.turn and call.time - earlier.time < _SEARCH_SECONDS
    unchanged = earlier.time > changed_at and earlier.stamp == call.stamp
    return whole and unchanged and (call.kind == Work.READ or (call.kind == Work.SEARCH and recent))


@lru_cache(256)
def _words(source: str) -> tuple[tuple[str, ...], frozenset[str]]:
    """Operands, without quotes and needless slashes, and options."""
    operands, options = [], set()
    for word in re.sub(r"(?<![^\s'\"])\./|/(?![^\s'\"])", "", _QUOTED.sub(r"\2", source)).split():
        if re.fullmatch(r"-[A-Za-z]+", word):
            options |= set(word[1:])
        elif word.startswith("-") and not re.search(r"[\d*]", word):
            options.add(word)
        else:  # a count, a range or a glob asks for another part
            operands.append(word)
    return tuple(operands), frozenset(options)


def is_near(one: str, other: str) -> bool:
    """Of two sources: the same operands, and nearly the same options."""
    (operands, options), (their_operands, their_options) = _words(one), _words(other)
    shared, every = len(operands) + len(options & their_options), len(operands) + len(options | their_options)
    return operands == their_operands and shared >= _NEAR_OVERLAP * every and not one.endswith("…")


def _cycle(call: Result, ran: Sequence[Result]) -> Result | None:
    """Two rounds of the same calls with the same results, and this call starts a third."""
    steps = [(one.signature, one.content) for one in ran]
    for period in _PERIODS:
        last, before = steps[-period:], steps[-2 * period : -period]
        if len(before) == period and last == before and last[0][0] == call.signature and len(set(last)) > 1:
            return ran[-2 * period]
    return None


def _polled(call: Result, ran: Sequence[Result]) -> Result | None:
    """The same output twice, with no other call since that could make the third differ."""
    runs = [one for one in ran if one.signature == call.signature][-2:]
    if len(runs) < 2 or runs[0].content != runs[1].content or call.kind == Work.EDIT or runs[0].stamp != call.stamp:
        return None
    between = [one for one in ran if one.step > runs[0].step and one.signature != call.signature]
    return None if any(one.kind in _CHANGING for one in between) else runs[0]


def _unanswered(call: Result, history: Sequence[Result], changed_at: float) -> Result | None:
    """The same read in this turn, with no result so far: it runs beside this one, or something blocked it."""
    same = [one for one in history if one.signature == call.signature and one.turn == call.turn]
    return same[-1] if same and not same[-1].ended and _still_holds(same[-1], call, changed_at) else None


def found(call: Result, history: Sequence[Result], changed_at: float) -> Iterator[Found]:
    """The ways in which the call repeats this context's latest calls, the plainest first."""
    ran = _ran(history)
    same = [one for one in ran if one.signature == call.signature]
    if same and _still_holds(same[-1], call, changed_at):
        yield Found(Repeat.EXACT, same[-1])
    elif twin := _unanswered(call, history, changed_at):
        yield Found(Repeat.EXACT, twin)
    of_turn = [one for one in ran if one.turn == call.turn]
    if earlier := _cycle(call, of_turn):
        yield Found(Repeat.CYCLE, earlier)
    elif earlier := _polled(call, of_turn):
        yield Found(Repeat.POLLING, earlier)
    if not same:
        for one in reversed(ran[-_NEAR_WINDOW:]):
            # Not the other way round: Claude Code only edits a file that its Read tool has shown.
            source = call.source if one.tool == call.tool else call.source.removeprefix("cat ")
            comparable = one.tool == call.tool or source != call.source
            if comparable and _still_holds(one, call, changed_at) and is_near(source, one.source):
                yield Found(Repeat.NEAR, one)
                break


def was_refused(call: Result, history: Sequence[Result]) -> bool:
    return any(one.response == Response.REFUSED and one.signature == call.signature for one in history)


def was_pointed_out(repeat: Found, call: Result, history: Sequence[Result]) -> bool:
    """Saying it once is enough. A cycle is one thing, whichever of its calls comes next."""
    said = [one for one in history if one.response in _INTERVENTIONS and one.repeat == repeat.repeat]
    return any(one.signature == call.signature or repeat.repeat is Repeat.CYCLE for one in said)


def is_capped(call: Result, history: Sequence[Result]) -> bool:
    lately = [one for one in history if call.step - one.step < _IN_STEPS and one.response in _INTERVENTIONS]
    return len(lately) >= _MOST_INTERVENTIONS


def verdict(repeat: Found, call: Result, response: Response) -> Verdict:
    distance = call.step - repeat.earlier.step
    ago = "in the last call" if distance == 1 else f"{distance} calls ago"
    before = (
        f"you already read this {ago}, and no change was seen since."
        if repeat.earlier.ended
        else f"you already asked for this {ago}, and that call is still running or was blocked."
    )
    said = {
        Repeat.EXACT: f"`{call.source}` is a repeat: {before}",
        Repeat.NEAR: f"`{call.source}` is a near repeat of `{repeat.earlier.source}`, which ran {ago}.",
        Repeat.CYCLE: f"Your last {distance} calls were a cycle: the same calls, repeated with the same results."
        " Another round is unlikely to help, so try a different approach.",
        Repeat.POLLING: f"`{call.source}` looks like a polling loop: it has repeated the same output twice."
        " If you are waiting, use a command that blocks until done, or wait longer between tries.",
    }[repeat.repeat]
    evidence = ({"repeat": repeat.repeat.value, "of": repeat.earlier.source, "steps_back": distance},)
    if response is Response.REFUSED:
        way_out = "Use that result. If you do need it again, make the same call once more, or add `wince:force` to it."
        return Verdict(Decision.DENY, f"{said} {way_out}", evidence)
    return Verdict(context=f"Wince: {said}") if response is Response.NOTED else Verdict()

"""Which old results become one line, and what that saves. No I/O.

Each checkpoint is decided from what was known at its step, so a longer history never changes an earlier decision
and the prompt stays the same, and cached, from one checkpoint to the next.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from wince.context import late_use
from wince.context.references import tokens
from wince.effects.effect import one_line
from wince.ledger.results import Result

CACHE_READ, CACHE_WRITE = 0.1, 1.25
"""Prices, as multiples of that of an uncached input token."""
_LARGE = 1_000
"""In tokens. A smaller saving is worth a smaller risk, but no saving is worth a greater one."""
_SOURCE_WIDTH = 40
_SAMPLE_ID = "0" * 12


@dataclass(frozen=True)
class Policy:
    spacing: int = 15
    """The least distance between checkpoints, in steps."""
    rest: int = 10
    """A result stays at least this many steps after it came, and after each reference."""
    patience: int = 100
    """After this many steps with no reference it goes, whatever the risk."""
    risk: float = 0.005
    """The greatest chance of being used soon at which a large result goes. More loses over 5% of the used ones."""
    horizon: int = 40
    """A cache miss must pay for itself within this many steps."""


POLICY = Policy()


class Step(NamedTuple):
    """The request that follows a step's result. All are estimates, and leave out the host's system prompt."""

    step: int
    plain: int
    """Input tokens from tool results, without collapse."""
    collapsed: int
    other: int
    """Input tokens from prompts, calls and the agent's words."""
    plain_cost: float
    """Of the whole request with prompt caching, in uncached input tokens."""
    collapsed_cost: float
    checkpoint: bool


def stub(source: str, archive_id: str) -> str:
    return f"[{one_line(source, _SOURCE_WIDTH)}: collapsed, run `wince show {archive_id}`]"


def _saving(result: Result) -> int:
    return result.shown - tokens(stub(result.source, _SAMPLE_ID))


class _Checkpoint(NamedTuple):
    place: int
    """Of the newest result."""
    collapsing: list[int]
    saved: int
    rewritten: int
    """Tokens from the first result that changes to the end, all of which miss the cache."""


def _checkpoints(results: Sequence[Result], policy: Policy) -> Iterator[_Checkpoint]:
    """Within one context."""
    past, savings = late_use.Past(), list(map(_saving, results))
    sizes = [one.shown + one.spoken for one in results]
    whole: list[int] = []
    due = policy.spacing
    for place, newest in enumerate(results):
        past.add(newest)
        # A stub that is nearly as long as its result is not worth the loss.
        whole += [place] if savings[place] * 2 >= newest.shown else []
        if (length := newest.step - results[0].step + 1) < due:
            continue
        due = length + policy.spacing
        stale = [
            one
            for one, idle, signs in past.resting(whole, policy.rest)
            if idle >= policy.patience or late_use.chance(signs) < policy.risk * min(1, savings[one] / _LARGE)
        ]
        # The further back the first change, the more is written again. So it starts where the profit is greatest.
        best, best_profit, saved, after, end = None, 0.0, 0, 0, place + 1
        for rank in reversed(range(len(stale))):
            saved += savings[stale[rank]]
            after, end = after + sum(sizes[stale[rank] : end]), stale[rank]
            rewritten = after - saved - results[end].spoken
            profit = saved * CACHE_READ * policy.horizon - rewritten * (CACHE_WRITE - CACHE_READ)
            if profit > best_profit:
                best, best_profit = (rank, saved, rewritten), profit
        if best:
            gone = stale[best[0] :]
            for one in gone:
                sizes[one] -= savings[one]
            whole = sorted(set(whole).difference(gone))
            yield _Checkpoint(place, gone, *best[1:])


def _contexts(results: Sequence[Result]) -> Iterator[list[Result]]:
    return (list(group) for _, group in groupby(results, lambda one: (one.session, one.agent, one.era)))


def collapsed(results: Sequence[Result], policy: Policy = POLICY) -> dict[int, int]:
    """For one agent's results in order: the step of each that is now one line, with that of its checkpoint."""
    return {
        context[one].step: context[checkpoint.place].step
        for context in _contexts(results)
        for checkpoint in _checkpoints(context, policy)
        for one in checkpoint.collapsing
    }


def usage(results: Sequence[Result], policy: Policy = POLICY) -> list[Step]:
    """For one agent's results in order. A compaction starts again from nothing."""
    steps = []
    for context in _contexts(results):
        checkpoints = {one.place: one for one in _checkpoints(context, policy)}
        plain = lean = other = 0
        for place, result in enumerate(context):
            checkpoint, new = checkpoints.get(place), result.shown + result.spoken
            plain, other = plain + result.shown, other + result.spoken
            lean += result.shown - (checkpoint.saved if checkpoint else 0)
            costs = _cost(plain + other, new), _cost(lean + other, checkpoint.rewritten if checkpoint else new)
            steps.append(Step(result.step, plain, lean, other, *costs, checkpoint is not None))
    return steps


def _cost(total: int, written: int) -> float:
    return (total - written) * CACHE_READ + written * CACHE_WRITE

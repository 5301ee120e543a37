"""Are two notes the same fact? When in doubt, keep both."""

from collections.abc import Sequence
from typing import overload

from wince.asking import Models
from wince.decision.abilities import SAME_FACT
from wince.decision.answers import NoulAnswer
from wince.memory import arguments
from wince.memory.inquiry import Findings, Inquiry
from wince.memory.likeness import jaccard
from wince.memory.results import SameFact

_BUDGET = 0.25
_IDENTICAL = SameFact(same=True, score=1.0, abstain=False, reason="identical")


@overload
def same_fact(
    a: str,
    b: str,
    *,
    kind: str | None = None,
    budget: float | None = _BUDGET,
    model: Models = None,
    calibration: str | None = None,
) -> SameFact: ...
@overload
def same_fact(
    a: str,
    b: list[str] | tuple[str, ...],
    *,
    kind: str | None = None,
    budget: float | None = _BUDGET,
    model: Models = None,
    calibration: str | None = None,
) -> list[SameFact]: ...
def same_fact(
    a: str,
    b: str | Sequence[str],
    *,
    kind: str | None = None,
    budget: float | None = _BUDGET,
    model: Models = None,
    calibration: str | None = None,
) -> SameFact | list[SameFact]:
    """With a list as `b`, there is a result for each, and the one budget is spent on the most alike first."""
    is_batch = isinstance(b, list | tuple)
    a, others = arguments.text(a, "a"), arguments.texts(b, "b") if is_batch else [arguments.text(b, "b")]
    of_kind, inquiry = arguments.optional("kind", kind), Inquiry(SAME_FACT, budget, model, calibration)
    overlaps = {place: jaccard(a, other) for place, other in enumerate(others) if other.split() != a.split()}
    likeliest = sorted(overlaps, key=lambda place: -overlaps[place])
    found = inquiry.about({place: {"a": a, "b": others[place]} | of_kind for place in likeliest})
    results = [_result(found, n, overlaps[n]) if n in overlaps else _IDENTICAL for n in range(len(others))]
    return results if is_batch else results[0]


def _result(found: Findings, place: int, overlap: float) -> SameFact:
    if isinstance(answer := found.answers.get(place), NoulAnswer):
        return SameFact(same=bool(answer) and not answer.abstains, score=answer.probability, **found.fields(place))
    return SameFact(same=False, score=overlap, **found.fields(place))

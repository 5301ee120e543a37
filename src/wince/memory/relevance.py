"""Which notes bear on a task? A cheap ranking picks three for the model. When in doubt, rank by importance."""

import math
import time
from collections.abc import Iterable, Sequence

from wince.asking import Models
from wince.decision.abilities import RELEVANCE
from wince.decision.answers import ScoreAnswer
from wince.memory import arguments, likeness
from wince.memory.inquiry import Findings, Inquiry, State
from wince.memory.results import Reason, Relevance

_MOST_ASKED, _MOST_BY_MEANING = 3, 1000
_SHARE_TO_RANK = 0.3
"""Of the budget. The rest of 100 ms is then enough for at least one question."""
_UNREAD = 0.5
_MODEL_WEIGHS = 0.2
"""Its log-odds, beside the likeness of meaning. On forty trial tasks, 0.2 to 1 did about equally well."""
_NEVER_SURE = 1e-4
_HURRIED = "The budget ran out before every item was ranked. Give a larger `budget`, or pass the items to `load`."


def relevant(
    items: Iterable[str],
    task: str,
    *,
    importance: Iterable[float | None] | None = None,
    budget: float | None = 0.1,
    model: Models = None,
    calibration: str | None = None,
) -> Relevance:
    """`importance` has a number for each item, on any scale. Without it, the order given stands for importance."""
    task, inquiry = arguments.text(task, "task"), Inquiry(RELEVANCE, budget, model, calibration)
    notes = arguments.texts(items, "items")
    weights = arguments.weights(importance, len(notes))
    by_importance = sorted(range(len(notes)), key=weights.__getitem__, reverse=True)
    if not notes:
        return Relevance(order=(), chosen=(), scores=(), ids=(), abstain=False)
    ranking = _Ranking(inquiry, notes, task, by_importance)
    return _result(inquiry.about_chosen(ranking.shortlist), ranking, by_importance)


class _Ranking:
    def __init__(self, inquiry: Inquiry, notes: Sequence[str], task: str, order: Sequence[int]) -> None:
        self._inquiry, self._notes, self._task = inquiry, notes, task
        self.order, self.hurried = order, False
        self.fits: dict[int, float] = {}

    def shortlist(self) -> dict[int, State]:
        """By shared words, and then by meaning for as many as there is time for. Ties keep the order of importance."""
        until = time.monotonic() + (self._inquiry.deadline - time.monotonic()) * _SHARE_TO_RANK
        in_order = [self._notes[place] for place in self.order]
        shares = dict(zip(self.order, likeness.word_shares(in_order, self._task, until), strict=True))
        order, self.hurried = sorted(self.order, key=lambda place: -(shares[place] or 0)), None in shares.values()
        if self._inquiry.has_encoder and len(order) > 1:
            front = order[:_MOST_BY_MEANING]
            texts, words = [self._notes[place] for place in front], [shares[place] or 0 for place in front]
            fits = likeness.with_meaning(self._inquiry.home, texts, words, self._task, until)
            # Those that were read trade places. The others keep the place that their words gave them.
            read = {slot: fit for slot, fit in enumerate(fits) if fit is not None}
            for slot, better in zip(read, sorted(read, key=lambda slot: -read[slot]), strict=True):
                order[slot] = front[better]
            self.fits = {front[slot]: fit for slot, fit in read.items()}
            self.hurried |= len(read) < len(front)
        self.order = order
        return {place: {"item": self._notes[place], "task": self._task} for place in order[:_MOST_ASKED]}

    def merit(self, place: int, score: float | None) -> float:
        """The local model finds most notes on a nearby subject relevant, so likeness decides among those."""
        chance = _UNREAD if score is None else score
        odds = (chance + _NEVER_SURE) / (1 - chance + _NEVER_SURE)
        return self.fits.get(place, 0) + _MODEL_WEIGHS * math.log(odds)


def _result(found: Findings, ranking: _Ranking, by_importance: Sequence[int]) -> Relevance:
    answers = {place: one for place, one in found.answers.items() if isinstance(one, ScoreAnswer)}
    sure = {place: one for place, one in answers.items() if not one.abstains}
    scores: list[float | None] = [None] * len(by_importance)
    ids: list[str | None] = [None] * len(by_importance)
    for place, answer in answers.items():
        scores[place], ids[place] = answer.score, answer.id
    shortlist = sorted(ranking.order[:_MOST_ASKED], key=lambda place: -ranking.merit(place, scores[place]))
    warnings = [warning for one in answers.values() for warning in one.warnings]
    reason: Reason | None = None if sure else "unsure"
    if len(answers) < len(shortlist):
        reason, warnings = found.reason, [*warnings, found.problem]
    elif ranking.hurried:
        reason, warnings = "late", [*warnings, _HURRIED]
    return Relevance(
        order=(*shortlist, *ranking.order[_MOST_ASKED:]) if sure else tuple(by_importance),
        chosen=tuple(place for place in shortlist if place in sure and sure[place].level),
        scores=tuple(scores),
        ids=tuple(ids),
        abstain=not sure,
        fallback=not sure,
        reason=reason,
        calibrated=bool(answers) and found.promises,
        model=next((one.model for one in answers.values()), None),
        warnings=tuple(dict.fromkeys(warnings)),
    )

"""How often a model's answers to one question came true."""

from dataclasses import asdict, dataclass
from typing import Any

from wince.decision.curves import ENOUGH_OUTCOMES, Bin, binned, point
from wince.decision.questions import Noul, Question, to_wire
from wince.ledger import outcomes
from wince.ledger.store import Ledger

LATEST = 2000
"""A curve is drawn from this many outcomes at most, so that it follows change and stays quick."""


@dataclass(frozen=True)
class Curve:
    model: str
    question: Question
    outcomes: int
    """The person's."""
    bins: tuple[Bin, ...]
    """For yes or no, of P(yes) against how often it was yes. Else of the likeliest option against its being right."""

    @property
    def corrects(self) -> bool:
        return self.outcomes >= ENOUGH_OUTCOMES

    def to_wire(self) -> dict[str, Any]:
        bins = [{name: round(value, 6) for name, value in asdict(one).items()} for one in self.bins]
        about = {"model": self.model, "question": to_wire(self.question)}
        return about | {"outcomes": self.outcomes, "corrects": self.corrects, "bins": bins}


def curve(ledger: Ledger, model: str, question_key: str, question: Question) -> Curve:
    """The last three are a `Judgment`'s fields of the same names."""
    rows, places = outcomes.latest(ledger, model, question_key, LATEST), question.options
    bins = binned(point(isinstance(question, Noul), one.raw, places.index(one.outcome)) for one in rows)
    return Curve(
        model, question, len(rows) if len(rows) < LATEST else outcomes.count(ledger, model, question_key), bins
    )


def curves(ledger: Ledger, model: str | None = None) -> list[Curve]:
    """Those with the most outcomes first. A model's name without its version stands for all its versions."""
    wanted = [one for one in outcomes.curves(ledger) if model in (None, one[0]) or one[0].startswith(f"{model}:")]
    return sorted((curve(ledger, *one) for one in wanted), key=lambda one: -one.outcomes)

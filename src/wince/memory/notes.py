"""Is a note worth keeping, and how important is it?"""

from wince.asking import Models
from wince.decision.abilities import IMPORTANCE, WORTH_KEEPING
from wince.decision.answers import NoulAnswer, ScoreAnswer
from wince.memory import arguments
from wince.memory.inquiry import Inquiry
from wince.memory.results import Importance, WorthKeeping


def worth_keeping(
    delta: str,
    evidence: str | None = None,
    *,
    budget: float | None = 0.25,
    model: Models = None,
    calibration: str | None = None,
) -> WorthKeeping:
    """`delta` is the proposed note, and `evidence` what it came from. When in doubt, the agent decides."""
    state = {"delta": arguments.text(delta, "delta")} | arguments.optional("evidence", evidence)
    found = Inquiry(WORTH_KEEPING, budget, model, calibration).about({0: state})
    if isinstance(answer := found.answers.get(0), NoulAnswer):
        return WorthKeeping(keep=None if answer.abstains else bool(answer), p_true=answer.probability, **found.fields())
    return WorthKeeping(keep=None, p_true=None, **found.fields())


def importance(
    item: str, *, budget: float | None = None, model: Models = None, calibration: str | None = None
) -> Importance:
    """When in doubt there is no `level`, so the note keeps the one it has."""
    state = {"item": arguments.text(item, "item")}
    found = Inquiry(IMPORTANCE, budget, model, calibration).about({0: state})
    if isinstance(answer := found.answers.get(0), ScoreAnswer):
        level = None if answer.abstains else answer.level
        return Importance(level=level, score=answer.score, interval=answer.interval, **found.fields())
    return Importance(level=None, score=None, interval=None, **found.fields())

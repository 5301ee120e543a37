"""Typed answers, and their form in the System One protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from wince.decision.model import Prediction
from wince.decision.questions import Choice, Noul, Question, Text

ABSTAINS_BELOW = 0.5
"""Of confidence. For yes or no, that is a probability between 0.25 and 0.75. It is a rule of thumb, not a guarantee."""
_DECIMALS = 6


@dataclass(frozen=True, kw_only=True)
class _Answer:
    model: str
    confidence: float
    """0 when every option is as likely as the next, and 1 for certainty. It is not the chance of being right."""
    warnings: tuple[str, ...] = ()
    id: str | None = field(default=None, compare=False)
    """In the ledger, unless that could not be written."""
    outcomes: int = 0
    """How many of this model's answers to this question the person has resolved."""
    set: tuple[str, ...] | None = None
    """Under a calibration, the options that hold the truth at the stated rate."""
    interval: tuple[float, float] | None = None
    """The same for a score."""
    promised: bool | None = None
    """Under a calibration, whether its bound on the error covers this answer."""
    type: ClassVar[str]

    @property
    def abstains(self) -> bool:
        return self.confidence < ABSTAINS_BELOW if self.promised is None else not self.promised

    def _wire(self, **fields: Any) -> dict[str, Any]:
        given = {"x_id": self.id, "x_set": self.set, "x_interval": self.interval}
        extras = {key: list(one) if isinstance(one, tuple) else one for key, one in given.items() if one is not None}
        return {"type": self.type, **fields, "x_abstain": self.abstains, "x_model": self.model, **extras}


@dataclass(frozen=True, kw_only=True)
class NoulAnswer(_Answer):
    probability: float
    """That the answer is yes."""
    type: ClassVar[str] = "noul"

    def __bool__(self) -> bool:
        return self.probability > 0.5

    def to_wire(self) -> dict[str, Any]:
        return self._wire(noul=self.probability)


@dataclass(frozen=True, kw_only=True)
class ChoiceAnswer(_Answer):
    choice: str
    probabilities: Mapping[str, float]
    type: ClassVar[str] = "choice"

    def to_wire(self) -> dict[str, Any]:
        return self._wire(choice=self.choice, probabilities=dict(self.probabilities), confidence=self.confidence)


@dataclass(frozen=True, kw_only=True)
class ScoreAnswer(_Answer):
    score: float
    """The expected level, counting from 0."""
    probabilities: tuple[float, ...]
    legend: tuple[Text, ...]
    type: ClassVar[str] = "score"

    @property
    def level(self) -> int:
        """The most probable one."""
        return self.probabilities.index(max(self.probabilities))

    def to_wire(self) -> dict[str, Any]:
        legend, probabilities = (
            {str(n): one for n, one in enumerate(row)} for row in (self.legend, self.probabilities)
        )
        return self._wire(score=self.score, legend=legend, probabilities=probabilities, confidence=self.confidence)


Answer = NoulAnswer | ChoiceAnswer | ScoreAnswer


@dataclass(frozen=True)
class Response:
    model: str
    answers: Mapping[str, Answer]
    input_tokens: int
    output_tokens: int
    warnings: tuple[str, ...]

    def with_warning(self, text: str) -> "Response":
        """The same, with one more warning on it and on each of its answers."""
        answers = {name: replace(one, warnings=(*one.warnings, text)) for name, one in self.answers.items()}
        return replace(self, answers=answers, warnings=(*self.warnings, text))

    def to_wire(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "answers": {name: answer.to_wire() for name, answer in self.answers.items()},
            "usage": {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens},
        } | ({"x_warnings": list(self.warnings)} if self.warnings else {})


def response_to(questions: Mapping[str, Question], prediction: Prediction) -> Response:
    answers = {name: answer_to(one, prediction.distributions[name], prediction) for name, one in questions.items()}
    return Response(prediction.model, answers, prediction.input_tokens, prediction.output_tokens, prediction.warnings)


def answer_to(question: Question, distribution: Sequence[float], source: Prediction) -> Answer:
    """Confidence follows the protocol's reference formulas whatever the model, so that one threshold fits all."""
    chances = tuple(round(chance, _DECIMALS) for chance in distribution)
    count, best = len(chances), chances.index(max(chances))
    if isinstance(question, Noul | Choice):
        confidence = (count * chances[best] - 1) / (count - 1)
    else:
        spread = sum(abs(level - (count - 1) / 2) for level in range(count)) / count
        confidence = 1 - sum(chance * abs(level - best) for level, chance in enumerate(chances)) / spread
    common: dict[str, Any] = {
        "model": source.model,
        "confidence": round(max(0.0, confidence), _DECIMALS),
        "warnings": source.warnings,
    }
    if isinstance(question, Noul):
        return NoulAnswer(probability=chances[1], **common)
    if isinstance(question, Choice):
        by_name = dict(zip(question.options, chances, strict=True))
        return ChoiceAnswer(choice=question.options[best], probabilities=by_name, **common)
    expected = round(sum(level * chance for level, chance in enumerate(distribution)), _DECIMALS)
    return ScoreAnswer(score=expected, probabilities=chances, legend=tuple(question.criteria), **common)


def headline(answer: Answer) -> str:
    """One line, for a person or an agent."""
    if isinstance(answer, NoulAnswer):
        text = f"{'yes' if answer else 'no'} (P(yes) = {answer.probability:.2f})"
    elif isinstance(answer, ChoiceAnswer):
        text = f"{answer.choice} (P = {answer.probabilities[answer.choice]:.2f})"
    else:
        likeliest = f"most likely {answer.level}, P = {answer.probabilities[answer.level]:.2f}"
        text = f"{answer.score:.2f} on 0 to {len(answer.legend) - 1} ({likeliest})"
    if answer.set is not None:
        text += f"; set {{{', '.join(answer.set)}}}"
    elif answer.interval:
        text += "; interval {:.2f} to {:.2f}".format(*answer.interval)
    return " ".join((f"abstains; leans to {text}" if answer.abstains else text).split())

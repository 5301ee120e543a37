"""What every hosted model does around its own wire format: redact, keep the deadline, and map answers back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wince.decision.model import ModelError, Prediction
from wince.decision.questions import Question, Text
from wince.models.hosted.checks import BadAnswerError, Distributions
from wince.models.hosted.endpoint import Endpoint
from wince.models.hosted.outbound import redacted, redacted_questions
from wince.models.hosted.transport import within


@dataclass(frozen=True)
class Answered:
    body: Mapping[str, Any]
    """The part of the response that may hold `model` and `usage`."""
    distributions: Distributions
    warnings: Sequence[str]


@dataclass(frozen=True)
class HostedModel(ABC):
    endpoint: Endpoint
    model: str

    @abstractmethod
    def ask(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Answered:
        """Gets what is already redacted. Raises `BadAnswerError` for a response that cannot be used."""

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        return within(deadline, self.endpoint, lambda: self._predict(state, questions, deadline))

    def _predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        sent = redacted_questions(questions)
        try:
            answered = self.ask(redacted(state), sent, deadline)
        except BadAnswerError as error:
            problem = self.endpoint.quote(str(error))
            raise ModelError(f"{self.endpoint} gave no usable answer: {problem}; choose another model") from None
        version, usage = answered.body.get("model"), answered.body.get("usage")
        version = self.endpoint.quote(version) if isinstance(version, str) else ""
        return Prediction(
            f"{self.endpoint.provider.name}:{version or self.model}",
            {name: answered.distributions[alias] for name, alias in zip(questions, sent, strict=True)},
            _count(usage, "input_tokens"),
            _count(usage, "output_tokens"),
            tuple(answered.warnings),
        )


def _count(usage: object, name: str) -> int:
    """Usage is optional, and a wrong count does not spoil an answer."""
    count = usage.get(name) if isinstance(usage, dict) else None
    return int(count) if isinstance(count, int | float) and not isinstance(count, bool) and 0 <= count < 2**53 else 0

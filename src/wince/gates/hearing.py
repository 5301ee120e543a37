"""One call before the gates: what they all need to know, and how they answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wince.config.keys import Config
from wince.decision.answers import NoulAnswer
from wince.decision.model import DecisionModel, ModelError, Prediction
from wince.decision.questions import Question, Text
from wince.events import CallProposed, Decision, Draft, Verdict
from wince.evidence import judgments
from wince.guard.session import Session
from wince.ledger.store import Consequence, Ledger
from wince.models.loading import ModelSource, NoModel
from wince.redact import printable
from wince.redact.fragments import redact_piece

Ruling = tuple[Verdict, list[Consequence]]


@dataclass(frozen=True)
class Known:
    """Answers that were reached another way, so that they are corrected and recorded like any others."""

    model: str
    chance: float

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        return Prediction(self.model, dict.fromkeys(questions, (1 - self.chance, self.chance)))


@dataclass(frozen=True)
class Hearing:
    call: CallProposed
    session: Session
    config: Config
    ledger: Ledger
    models: ModelSource
    deadline: float
    draft: Draft
    gate: str

    def objection(self, reason: str, decision: Decision = Decision.ASK, **evidence: Any) -> Verdict:
        """In `watch` mode this is what would have been said."""
        if self.config.mode == "deny" and decision is Decision.ASK:
            decision, reason = (
                Decision.DENY,
                f"{reason} Nobody can be asked at this level: find another way, or stop and tell the user.",
            )
        decision = Decision.NOTE if self.config.mode == "nudge" else decision
        return Verdict(decision, printable(redact_piece(" ".join(reason.split()))), ({"gate": self.gate, **evidence},))

    def if_approved(self, marks: list[Consequence]) -> list[Consequence]:
        """In the other modes a call runs though nobody was asked."""
        return marks if self.config.mode == "ask" else []

    def refuse(self, reason: str) -> None:
        judgments.refuse(self.ledger, self.gate, reason, session=self.session.name, call_id=self.call.call_id)

    def chain(self, chosen: Sequence[str]) -> DecisionModel:
        # The relay's own fallback sends no drafts, so it must not start on anything that could make it late.
        if isinstance(self.models, NoModel):
            raise ModelError(self.models.problem or "its ledger cannot be used")
        from wince.models import names
        from wince.models.chain import Chain

        return Chain(names.configured(chosen), self.config.environment)

    def ask(self, model: DecisionModel, state: Text, question: Question, if_approved: str | None) -> NoulAnswer:
        response = judgments.judge(
            *(self.ledger, model, state, {"q": question}, self.deadline, self.gate),
            session=self.session.name,
            call_id=self.call.call_id,
            if_approved={"q": if_approved} if if_approved else None,
        )
        answer = response.answers["q"]
        assert isinstance(answer, NoulAnswer)
        return answer

"""The System One protocol, bare and in Cloudflare's envelope."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wince.decision.questions import Question, Text, to_wire
from wince.models.hosted.backend import Answered, HostedModel
from wince.models.hosted.checks import BadAnswerError, as_object, cited, read_answers
from wince.models.hosted.transport import complaint, exchange


class SystemOne(HostedModel):
    def ask(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Answered:
        body = {"model": self.model, **_request(state, questions)}
        return answered(exchange(self.endpoint, "/v1/systemone", body, deadline), questions)


@dataclass(frozen=True)
class Cloudflare(HostedModel):
    account: str

    def ask(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Answered:
        body = {"model": self.model, "input": _request(state, questions)}
        envelope = as_object(exchange(self.endpoint, f"/accounts/{self.account}/ai/run", body, deadline), "the body")
        if envelope.get("success", True) is not True:
            raise BadAnswerError(f"it reports a failure ({complaint(envelope) or 'no reason given'})")
        result = as_object(envelope.get("result"), "the result")
        # Cloudflare's own models answer directly. Other makers' come inside the record of a run.
        if "state" not in result:
            return answered(result, questions)
        if result["state"] != "Completed":
            raise BadAnswerError(f"the run ended as {cited(result['state'])}")
        return answered(result.get("result"), questions)


def answered(response: object, questions: Mapping[str, Question]) -> Answered:
    body = as_object(response, "the body")
    if body.get("answers") is None and (reason := complaint(body)):
        raise BadAnswerError(f"it reports a failure ({reason})")
    return Answered(body, *read_answers(body.get("answers"), questions))


def _request(state: Text, questions: Mapping[str, Question]) -> dict[str, Any]:
    return {"state": state, "questions": {name: to_wire(question) for name, question in questions.items()}}

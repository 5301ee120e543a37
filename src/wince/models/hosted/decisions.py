"""OpenAI's Decisions route, translated to and from System One."""

import json
from collections.abc import Mapping
from typing import Any

from wince.decision.questions import Choice, Noul, Question, Text, as_text
from wince.models.hosted.backend import Answered, HostedModel
from wince.models.hosted.checks import BadAnswerError, as_object, cited
from wince.models.hosted.system_one import answered
from wince.models.hosted.transport import exchange


class Decisions(HostedModel):
    def ask(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Answered:
        body = {
            "model": self.model,
            "input": json.dumps(state, ensure_ascii=False),
            "questions": [{"name": name, **_question(question)} for name, question in questions.items()],
        }
        response = as_object(exchange(self.endpoint, "/v1/decisions", body, deadline), "the body")
        if response.get("answers") is not None:
            named = _indexed(response["answers"], "name", "the answers")
            response["answers"] = {name: _answer(answer) for name, answer in named.items()}
        return answered(response, questions)


def _question(question: Question) -> dict[str, Any]:
    instructions, meanings = as_text(question.instructions), [as_text(text) for text in question.descriptions]
    if isinstance(question, Noul):
        # A predicate has no field for what its sides mean.
        no, yes = meanings
        lines = [instructions, yes and f"True means: {yes}", no and f"False means: {no}"]
        return {"type": "predicate", "instructions": "\n".join(filter(None, lines))}
    asked = {"type": question.type, "instructions": instructions or "Which fits the input best?"}
    if isinstance(question, Choice):
        pairs = zip(question.options, meanings, strict=True)
        return asked | {"choices": [{"value": name} | ({"description": text} if text else {}) for name, text in pairs]}
    return asked | {"levels": [{"label": text} for text in meanings]}


def _answer(answer: dict[str, Any]) -> dict[str, Any]:
    if answer.get("type") == "predicate":
        return {"type": "noul", "noul": answer.get("probability")}
    if answer.get("probabilities") is None:
        return answer
    entries = _indexed(answer["probabilities"], "value", "the probabilities")
    return answer | {"probabilities": {value: entry.get("probability") for value, entry in entries.items()}}


def _indexed(items: object, field: str, what: str) -> dict[str, dict[str, Any]]:
    if not isinstance(items, list):
        raise BadAnswerError(f"{what} should be an array, not {cited(items)}")
    indexed = {}
    for item in items:
        name = as_object(item, f"each of {what}").get(field)
        if type(name) not in (str, int):
            raise BadAnswerError(f"one of {what} has no {field}")
        if str(name) in indexed:
            raise BadAnswerError(f"{what} hold {cited(name)} twice")
        indexed[str(name)] = item
    return indexed

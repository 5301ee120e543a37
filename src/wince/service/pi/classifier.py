"""Typed questions as pi's classifiers take and answer them. It calls a yes/no question `bool`."""

from collections.abc import Mapping
from typing import Any

from wince.asking import Asker
from wince.decision.answers import Answer, NoulAnswer
from wince.decision.questions import QuestionError, Request
from wince.models import names

MODELS = {names.LOCAL: names.LOCAL} | {name.replace(":", "-"): name for name in names.LAYA}
"""By their ids in pi, which takes what follows a colon for a thinking level."""


def classify(asker: Asker, model: str, context: Mapping[str, Any]) -> dict[str, Any]:
    if model not in MODELS:
        raise QuestionError(["model"], f"{model[:60]!r} is unknown; use one of {', '.join(MODELS)}")
    if context.get("images"):
        raise QuestionError(["images"], "cannot be read by Wince's models; send text")
    body = dict(context)
    if isinstance(questions := context.get("questions"), Mapping):
        body["questions"] = {name: _ours(one) for name, one in questions.items()}
    response = asker.answer(Request.from_wire(body), asker.chain(MODELS[model]))
    return response.to_wire() | {"answers": {name: _theirs(one) for name, one in response.answers.items()}}


def _ours(question: Any) -> Any:
    return question | {"type": "noul"} if isinstance(question, dict) and question.get("type") == "bool" else question


def _theirs(answer: Answer) -> dict[str, Any]:
    fields = answer.to_wire() | {"confidence": answer.confidence}
    if isinstance(answer, NoulAnswer):
        fields |= {"type": "bool", "probability": fields.pop("noul")}
    return fields

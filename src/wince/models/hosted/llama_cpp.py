"""A llama.cpp server's decision models."""

from collections.abc import Mapping
from dataclasses import replace

from wince.decision.model import ModelError
from wince.decision.questions import Question, Text
from wince.models.hosted.backend import Answered, HostedModel
from wince.models.hosted.endpoint import Endpoint
from wince.models.hosted.system_one import SystemOne
from wince.models.hosted.transport import TRIES, exchange


class LlamaCpp(HostedModel):
    def ask(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Answered:
        # The list is never cached: a server restarted with another model may answer under any id.
        served = decision_models(self.endpoint, deadline)
        model = self.model or served[0]
        if model not in served:
            others = self.endpoint.quote(", ".join(served))
            raise ModelError(f"{self.endpoint} lists no decision model {model!r}; serve it, or use one of {others}")
        answered = SystemOne(self.endpoint, model).ask(state, questions, deadline)
        return answered if answered.body.get("model") else replace(answered, body={**answered.body, "model": model})


def decision_models(endpoint: Endpoint, deadline: float, tries: int = TRIES) -> list[str]:
    """At least one, in the server's order."""
    listing = exchange(endpoint, "/v1/models", None, deadline, tries)
    entries = listing.get("data") if isinstance(listing, dict) else None
    if not isinstance(entries, list):
        raise ModelError(f"{endpoint} does not list its models as llama.cpp does; check {endpoint.setting}")
    served = []
    for entry in entries:
        match entry:
            case {"id": str(name), "architecture": {"output_modalities": list(outputs)}} if "decisions" in outputs:
                served.append(name)
    if not served:
        raise ModelError(f"{endpoint} lists no decision model; serve one, such as Laya, on llama.cpp 0.6.0 or later")
    return served

"""The daemon holds one copy of each model on this machine, for any number of processes that ask questions.

All else stays with the process that asks: settings, downloads and hosted models need variables that the daemon lacks.
A request is `MODEL_REQUEST` and JSON. The daemon answers `heard` at once, and `final JSON` when it is done.
"""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from wince.asking import Asker, Models
from wince.decision.model import DecisionModel, ModelError, Prediction, TooLongError
from wince.decision.questions import Question, Text, question_from, to_wire
from wince.models.chain import Chain, resident
from wince.models.progress import Progress
from wince.service import control
from wince.service.daemon import MODEL_REQUEST
from wince.service.relay import MAX_PAYLOAD
from wince.storage import data_home

_HEARD_SECONDS, _LOAD_SECONDS = 10, 90
_GRACE_SECONDS = 2
"""A model looks at the clock only between its runs."""
_kept_here: set[tuple[str, Path]] = set()


class SharingAsker(Asker):
    progress: Progress | None = None

    def chain(self, models: Models = None) -> Chain:
        return Chain(self.resolve(models), self.environment, self.progress or (lambda *_: None), _shared)


def answer(request: bytes, send: Callable[[str, str], None]) -> str:
    """The daemon's side. A request with no questions only loads the model."""
    send("heard", "")
    asked = json.loads(request.removeprefix(MODEL_REQUEST))
    model = resident(asked["name"], Path(asked["folder"]), wait=True)
    if "questions" not in asked:
        return json.dumps({"loaded": True})
    questions = {name: question_from(one) for name, one in asked["questions"].items()}
    try:
        prediction = model.predict(asked["state"], questions, time.monotonic() + asked["seconds"])
    except ModelError as error:
        return json.dumps({"error": str(error), "too_long": isinstance(error, TooLongError)})
    return json.dumps({"prediction": asdict(prediction)})


@dataclass(frozen=True)
class _InTheDaemon:
    name: str
    folder: Path

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        seconds = max(0, deadline - time.monotonic())
        wired = {name: to_wire(one) for name, one in questions.items()}
        try:
            reply = self.exchange({"state": state, "questions": wired, "seconds": seconds}, seconds + _GRACE_SECONDS)
        except TimeoutError:
            raise ModelError("it ran out of time. Raise the timeout, or ask less at once") from None
        except (OSError, ValueError):
            raise ModelError("the daemon stopped before it had answered. Ask again") from None
        if "error" in reply:
            raise (TooLongError if reply["too_long"] else ModelError)(reply["error"])
        return Prediction(**reply["prediction"] | {"warnings": tuple(reply["prediction"]["warnings"])})

    def exchange(self, fields: dict[str, Any], seconds: float) -> dict[str, Any]:
        request = json.dumps({"name": self.name, "folder": str(self.folder), **fields}).encode()
        if len(request) > MAX_PAYLOAD:
            raise TooLongError(f"the request is over {MAX_PAYLOAD // 10**6} MB. Shorten it")
        with control.reach(data_home(), min(seconds, _HEARD_SECONDS)) as connection, connection.makefile() as lines:
            control.write_request(connection, MODEL_REQUEST + request)
            if not lines.readline().startswith("heard"):
                raise ConnectionError
            connection.settimeout(seconds)
            return dict(json.loads(lines.readline().removeprefix("final ")))


def _shared(name: str, folder: Path) -> DecisionModel:
    """Where the daemon is frozen or cannot start, the model is loaded here, and stays."""
    if (name, folder) not in _kept_here:
        try:
            (model := _InTheDaemon(name, folder)).exchange({}, _LOAD_SECONDS)
            return model
        except (OSError, ValueError):
            _kept_here.add((name, folder))
    return resident(name, folder, wait=True)

"""Opens models by name, and tries a list of them within one deadline."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from wince.decision.model import DecisionModel, ModelError, Prediction, TooLongError
from wince.decision.questions import Question, Text
from wince.models import base
from wince.models.background import Background
from wince.models.hosted.providers import is_hosted, shown
from wince.models.laya import store
from wince.models.names import LOCAL, NONE, is_jev
from wince.models.progress import Progress
from wince.storage import WinceError, data_home

Keeper = Callable[[str, Path], DecisionModel]
"""Gives the model of that name in that folder, held somewhere other than this process."""
_loaded: dict[tuple[str, Path], "_OnThisMachine"] = {}
_lock = threading.Lock()


class _Unavailable:
    def __init__(self, why: str) -> None:
        self._why = why

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        raise ModelError(self._why)


class _OnThisMachine(Background[DecisionModel]):
    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        if model := self.wait(deadline - time.monotonic()):
            return model.predict(state, questions, deadline)
        if self.failure:
            raise ModelError(f"it could not be loaded ({self.failure}). Mend it with `wince model pull NAME --force`")
        raise ModelError("it is still loading. Try again")


def _folder(name: str, environment: Mapping[str, str], progress: Progress | None) -> Path | None:
    if laya := store.parse_name(name):
        return store.obtain(*laya, environment, progress) if progress else store.find(*laya, environment)
    home = data_home(environment)
    if progress and not base.GENERAL.is_prepared(home):
        from wince.models.prepare import prepare

        prepare(home, progress, base.GENERAL)
    return base.GENERAL.folder(home) if base.GENERAL.is_prepared(home) else None


def _load(name: str, folder: Path) -> DecisionModel:
    if name == LOCAL:
        from wince.models.general.model import GeneralModel

        return GeneralModel(folder)
    from wince.models.laya.model import LayaModel

    return LayaModel(folder, name)


def _open(name: str, environment: Mapping[str, str], progress: Progress | None, keeper: Keeper | None) -> DecisionModel:
    if name == NONE:
        return _Unavailable("it answers nothing. Choose another model, such as local")
    if is_hosted(name):
        from wince.models.hosted.connect import connect

        return connect(name, environment)
    if is_jev(name):
        raise ModelError(f"name its provider too, as in typesafe:{name}")
    if (folder := _folder(name, environment, progress)) is None:
        raise ModelError(f"it is not installed. Run `wince model pull {name}`")
    return keeper(name, folder) if keeper else resident(name, folder, wait=bool(progress))


def resident(name: str, folder: Path, wait: bool) -> DecisionModel:
    with _lock:
        if (name, folder) not in _loaded or _loaded[name, folder].failure:
            _loaded[name, folder] = _OnThisMachine(lambda: _load(name, folder))
        model = _loaded[name, folder]
    if wait:
        model.wait()
    return model


class Chain:
    """With `progress`, local models are fetched and loaded now, before any clock starts. Without, nothing waits."""

    def __init__(
        self,
        names: Sequence[str],
        environment: Mapping[str, str],
        progress: Progress | None = None,
        keeper: Keeper | None = None,
    ) -> None:
        self._models: list[tuple[str, DecisionModel]] = []
        self.problems: list[str] = []
        self.input_tokens = 0
        for name in names:
            try:
                self._models.append((shown(name), _open(name, environment, progress, keeper)))
            except (WinceError, OSError) as error:
                self.problems.append(f"{shown(name)}: {error}")

    @property
    def usable(self) -> bool:
        return bool(self._models)

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        failures, all_too_long = list(self.problems), not self.problems
        for place, (name, model) in enumerate(self._models):
            # An equal share of what is left, so that one that hangs leaves time for the rest.
            share = (deadline - time.monotonic()) / (len(self._models) - place)
            try:
                prediction = model.predict(state, questions, time.monotonic() + share)
            except ModelError as error:
                failures.append(str(error) if str(error).startswith(name) else f"{name}: {error}")
                all_too_long &= isinstance(error, TooLongError)
            else:
                self.input_tokens += prediction.input_tokens
                passed_over = tuple(f"Passed over {failure}" for failure in failures)
                return replace(prediction, warnings=passed_over + prediction.warnings)
        raise (TooLongError if all_too_long else ModelError)("; ".join(failures))

"""Loads the judge in the background, so that calls which do not need it are answered at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wince.decision.stance import StanceModel
from wince.models import base, checksums
from wince.models.background import Background


class ModelSource(Protocol):
    @property
    def problem(self) -> str:
        """Why there will be no model, if so."""

    def wait(self, seconds: float | None = None) -> StanceModel | None: ...


@dataclass
class NoModel:
    problem: str

    def wait(self, seconds: float | None = None) -> StanceModel | None:
        return None


class ModelLoader:
    def __init__(self, home: Path) -> None:
        self._loading = Background(lambda: _judge_in(home))
        self._checking = Background(lambda: self._check(home))

    def _check(self, home: Path) -> None:
        """Too slow for the first call to wait for."""
        if self._loading.wait():
            checksums.verify(base.STANCE.folder(home))

    @property
    def is_loading(self) -> bool:
        return self._loading.is_running

    @property
    def problem(self) -> str:
        if self.is_loading:
            return ""
        if failure := self._loading.failure or self._checking.failure:
            return f"its model could not be loaded ({failure})"
        return "" if self._loading.wait() else "its model is not installed"

    def wait(self, seconds: float | None = None) -> StanceModel | None:
        """With no limit, it also waits for the files to be checked."""
        if seconds is None:
            self._checking.wait()
        model = self._loading.wait(seconds)
        return None if self._checking.failure else model


def _judge_in(home: Path) -> StanceModel | None:
    if not base.STANCE.is_prepared(home):
        return None
    from wince.models.local import LocalModel

    model = LocalModel(base.STANCE.folder(home))
    # Damaged weights still load, and could take any sentence for a request.
    if not model.stance("Do not push.", "push the commits").forbids > 0.5:
        raise ValueError("it misreads a plain rule")
    return model

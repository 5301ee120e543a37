"""Loads the judge in the background, so that calls which do not need it are answered at once."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wince.decision.stance import StanceModel
from wince.models import base


class ModelSource(Protocol):
    problem: str
    """Why there will be no model, if so."""

    def wait(self, seconds: float | None = None) -> StanceModel | None: ...


@dataclass
class NoModel:
    problem: str

    def wait(self, seconds: float | None = None) -> StanceModel | None:
        return None


class ModelLoader:
    def __init__(self, home: Path) -> None:
        self._model: StanceModel | None = None
        self.problem = ""
        self._thread = threading.Thread(target=self._load, args=(home,), daemon=True)
        self._thread.start()

    def _load(self, home: Path) -> None:
        try:
            if not base.STANCE.is_prepared(home):
                self.problem = "its model is not installed"
                return
            from wince.models.local import LocalModel

            self._model = LocalModel(base.STANCE.folder(home))
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            self.problem = f"its model could not be loaded ({str(error)[:200]})"

    def wait(self, seconds: float | None = None) -> StanceModel | None:
        self._thread.join(seconds if seconds is None else max(0, seconds))
        return self._model

"""Loads the judge in the background, so that calls which do not need it are answered at once."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wince.decision.stance import StanceModel
from wince.models import base, checksums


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
        self._settled = threading.Event()
        self._thread = threading.Thread(target=self._load, args=(home,), daemon=True)
        self._thread.start()

    def _load(self, home: Path) -> None:
        try:
            if not base.STANCE.is_prepared(home):
                self.problem = "its model is not installed"
                return
            from wince.models.local import LocalModel

            model = LocalModel(base.STANCE.folder(home))
            # Damaged weights still load, and could take any sentence for a request.
            if not model.stance("Do not push.", "push the commits").forbids > 0.5:
                raise ValueError("it misreads a plain rule")
            self._model = model
            self._settled.set()
            checksums.verify(base.STANCE.folder(home))  # too slow for the first call to wait for
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            self._model, self.problem = None, f"its model could not be loaded ({str(error)[:200]})"
        finally:
            self._settled.set()

    @property
    def is_loading(self) -> bool:
        return not self._settled.is_set()

    def wait(self, seconds: float | None = None) -> StanceModel | None:
        """With no limit, it also waits for the files to be checked."""
        if seconds is None:
            self._thread.join()
        else:
            self._settled.wait(max(0, seconds))
        return self._model

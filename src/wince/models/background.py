"""Work on a thread of its own, so that a caller with a deadline can give up and a later one finds it done."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Background(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        self._result: Result | None = None
        self.failure = ""
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[], Result]) -> None:
        try:
            self._result = work()
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            self.failure = str(error)[:200] or type(error).__name__

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> Result | None:
        """None if it has failed, or is still running."""
        self._thread.join(seconds)
        return self._result

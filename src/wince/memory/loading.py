"""Which models answer, and their loading in the background."""

import contextlib
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from wince.asking import Asker, Models
from wince.config.keys import MAX_TIMEOUT
from wince.decision.abilities import RELEVANCE
from wince.memory import likeness
from wince.models.chain import Chain
from wince.models.hosted.providers import is_hosted
from wince.models.names import LOCAL, NONE
from wince.storage import data_home


class Loader(threading.Thread):
    """It is no daemon: a process that ends with a thread inside ONNX Runtime can abort."""

    def __init__(self, chain: Chain, model: str, home: Path) -> None:
        super().__init__(daemon=False)
        self._chain, self._model, self._home = chain, model, home
        self.ready = False

    def run(self) -> None:
        with contextlib.suppress(Exception):  # the first question meets the same fault, and reports it
            self._chain.predict({"item": "a", "task": "b"}, {"answer": RELEVANCE}, time.monotonic() + MAX_TIMEOUT)
            if self._model == LOCAL:
                likeness.embed(self._home, ["a"])
            self.ready = True


_loaders: dict[tuple[Path, str], Loader] = {}
_lock = threading.Lock()


def asker_for(model: Models) -> Asker:
    """Notes leave this machine only when the call itself names a hosted model."""
    asker = Asker(provenance="memory")
    asker.default = tuple(name for name in asker.default if not is_hosted(name)) or (LOCAL,)
    asker.default = asker.resolve(model)
    return asker


def started(names: Sequence[str], again: bool = False) -> dict[str, Loader]:
    """For each model that is installed here. One that failed is tried `again` only on request."""
    home = data_home()
    with _lock:
        for name in names:
            known = _loaders.get((home, name))
            wanted = not known or (again and not known.is_alive() and not known.ready)
            if wanted and name != NONE and not is_hosted(name) and (chain := Chain([name], os.environ)).usable:
                _loaders[home, name] = Loader(chain, name, home)
                _loaders[home, name].start()
        return {name: _loaders[home, name] for name in names if (home, name) in _loaders}


def finished(names: Sequence[str]) -> dict[str, Loader]:
    loaders = started(names, again=True)
    for loader in loaders.values():
        loader.join()
    return loaders

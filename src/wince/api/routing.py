"""Routing of messages that are each judged on their own."""

import contextlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from warnings import warn

from wince import config
from wince.asking import Asker, Models
from wince.decision.questions import QuestionError
from wince.ledger.store import Ledger
from wince.models.chain import Chain
from wince.routing.route import Route, Turn
from wince.routing.router import Router
from wince.storage import WinceError, data_home


def route(message: str, *, model: Models = None, timeout: float | None = None) -> Route:
    """How much effort and which tier a message needs. If the model fails, keywords answer, and the result says so."""
    asker = Asker(model, timeout)
    for warning in asker.settings.warnings:
        warn(warning, stacklevel=2)
    with routing(asker, asker.default) as routed:
        return routed(message)


@contextlib.contextmanager
def routing(asker: Asker, models: tuple[str, ...], chain: Chain | None = None) -> Iterator[Callable[[object], Route]]:
    """Opens the models and the ledger once, for any number of messages."""
    settings, problems = replace(asker.settings, model=models), list[str]()
    try:
        ledger = Ledger() if settings.mode == "off" else Ledger.open(data_home())
    except (sqlite3.Error, OSError, WinceError) as error:
        ledger, problems = Ledger(), [f"This was not recorded ({error}). Run `wince doctor`"]

    def routed(message: object) -> Route:
        if not isinstance(message, str):
            raise QuestionError(["message"], "must be a string")
        found = router.route(Turn(message), time.monotonic() + asker.timeout, screened=True)
        return replace(found, warnings=(*found.warnings, *problems))

    with contextlib.closing(ledger):
        router = Router(ledger, chain or asker.chain(models), settings, config.project_folder())
        yield routed

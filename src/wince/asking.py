"""A request in, a response out. The library, the command, MCP and HTTP all go through `Asker.answer`."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from wince import config, mistakes
from wince.config.keys import MAX_TIMEOUT
from wince.decision.answers import Response
from wince.decision.model import TooLongError
from wince.decision.questions import QuestionError, Request
from wince.evidence import judgments
from wince.evidence.opening import LedgerError, shared_ledger
from wince.ledger.store import Ledger
from wince.models import names
from wince.models.chain import Chain
from wince.models.progress import progress_bars
from wince.storage import WinceError, data_home

Models = str | Sequence[str] | None


class Asker:
    def __init__(
        self,
        default: Models = None,
        timeout: float | None = None,
        provenance: str = "library",
        calibration: str | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        """Whatever is not given comes from the settings. `calibration` is for requests that name none."""
        self._provenance, self._calibration, self.environment = provenance, calibration, environment
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout <= MAX_TIMEOUT):
            raise QuestionError(["timeout"], f"must be a number of seconds above 0, up to {MAX_TIMEOUT}")
        self.settings = config.load(config.project_folder(), environment)
        self.timeout = timeout or self.settings.timeout
        self.default = names.configured(self.settings.model)
        self.default = self.resolve(default)

    def resolve(self, models: Models) -> tuple[str, ...]:
        given = self.default if models is None else names.split(models)
        return tuple(one for name in given for one in (self.default if names.is_jev(name) else [name]))

    def chain(self, models: Models = None) -> Chain:
        with progress_bars() as progress:
            return Chain(self.resolve(models), self.environment, progress)

    def answer(self, request: Request, chain: Chain | None = None) -> Response:
        chain = chain or self.chain(request.model)
        try:
            ledger = shared_ledger(data_home())
        except LedgerError as error:
            with closing(Ledger()) as throwaway:
                response = self._judge(throwaway, request, chain)
            answers = {name: replace(answer, id=None) for name, answer in response.answers.items()}
            return replace(response, answers=answers).with_warning(judgments.unrecorded(error.cause))
        return self._judge(ledger, request, chain)

    def _judge(self, ledger: Ledger, request: Request, chain: Chain) -> Response:
        asked = (ledger, chain, request.state, request.questions)
        if (name := self._calibration if request.calibration is None else request.calibration) is None:
            return judgments.judge(*asked, time.monotonic() + self.timeout, self._provenance)
        from wince.evidence import calibrated

        return calibrated.judge(*asked, time.monotonic() + self.timeout, self._provenance, data_home(), name)


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise QuestionError([], f"is not valid JSON ({mistakes.in_json(error)})") from None


def error_type(error: WinceError) -> str:
    if isinstance(error, QuestionError):
        return "invalid_request"
    return "request_too_large" if isinstance(error, TooLongError) else "model_unavailable"

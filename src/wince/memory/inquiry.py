"""One call's dealings with the model: its budget, the cache, and why an answer is missing."""

import contextlib
import hashlib
import json
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wince.asking import Models
from wince.cache import Cache
from wince.decision.answers import Answer
from wince.decision.identity import key_of
from wince.decision.model import ModelError, TooLongError
from wince.decision.questions import Question, QuestionError, Request
from wince.memory import arguments, loading
from wince.memory.results import Reason
from wince.models.chain import Chain
from wince.models.names import LOCAL
from wince.storage import data_home

State = Mapping[str, str]
_TIME_TO_RETURN = 0.01
"""Kept back from the budget: a thread that wakes may wait 5 ms for the interpreter."""
_WORTH_WAITING = 2.0
"""Loading holds the interpreter's lock for a good part of a second, so waiting would overrun a smaller budget."""
_NOT_IN_TIME: dict[Reason, str] = {
    "late": "The budget ran out. Give a larger `budget`, or None.",
    "loading": "The model is still loading. Call `wince.memory.load()` first, or ask again.",
}
_answers: Cache[Answer] = Cache(4096)
_cores = threading.Lock()
"""A question cannot be stopped once begun. Taking turns keeps those that overran from piling up."""


@dataclass(frozen=True)
class Findings:
    answers: Mapping[int, Answer]
    """By the place of the item that each is about."""
    reason: Reason
    """Why any other is missing."""
    problem: str
    promises: bool

    def fields(self, place: int = 0) -> dict[str, Any]:
        """What the results for one item share."""
        if (answer := self.answers.get(place)) is None:
            return {"abstain": True, "fallback": True, "reason": self.reason, "warnings": (self.problem,)}
        about = {"id": answer.id, "model": answer.model, "warnings": answer.warnings, "calibrated": self.promises}
        return about | {"abstain": answer.abstains, "reason": "unsure" if answer.abstains else None}


class Inquiry:
    def __init__(self, question: Question, budget: float | None, model: Models, calibration: str | None) -> None:
        """The clock starts here."""
        began, self._budget = time.monotonic(), arguments.seconds(budget)
        self._question, self._calibration = question, calibration
        self._asker, self.home = loading.asker_for(model), data_home()
        self._timeout, self._found, self._problem = self._asker.timeout, dict[int, Answer](), ""
        self._refusal: QuestionError | None = None
        self._chain: Chain | None = None
        stamp, self._promises = self._checked_calibration()
        self._key = (self.home, self._asker.default, key_of(question), stamp)
        if self._budget is None:  # only then is a missing model fetched and built
            self._chain = self._asker.chain()
            self._loaders, self.deadline = loading.finished(self._asker.default), math.inf
        else:
            self._loaders = loading.started(self._asker.default)
            self.deadline = began + self._budget - min(_TIME_TO_RETURN, self._budget / 4)

    @property
    def has_encoder(self) -> bool:
        return LOCAL in self._loaders and self._loaders[LOCAL].ready

    def about(self, states: Mapping[int, State]) -> Findings:
        """Asks in the order given. What the cache knows is found whatever the budget."""
        unknown = self._not_cached(states)
        return self.about_chosen(lambda: unknown) if unknown else self._findings("late")

    def about_chosen(self, choose: Callable[[], Mapping[int, State]]) -> Findings:
        """Choosing is on the clock too."""
        if self._budget is None:
            self._work(choose)
        elif not self._is_loaded(self._budget):
            return self._findings("loading")
        else:
            # What it finishes too late is still cached, for the next call.
            worker = threading.Thread(target=self._work, args=(choose,), daemon=False)
            worker.start()
            worker.join(max(0, self.deadline - time.monotonic()))
        if self._refusal:
            raise self._refusal
        return self._findings("late")

    def _is_loaded(self, budget: float) -> bool:
        if (first := self._loaders.get(self._asker.default[0])) and budget >= _WORTH_WAITING:
            first.join(max(0, self.deadline - time.monotonic()))
        return not (first and first.is_alive())

    def _findings(self, otherwise: Reason) -> Findings:
        reason = "unavailable" if self._problem else otherwise
        return Findings(dict(self._found), reason, self._problem or _NOT_IN_TIME[otherwise], self._promises)

    def _checked_calibration(self) -> tuple[str | None, bool]:
        if self._calibration is None:
            return None, False
        from wince.evidence import calibrations

        found = calibrations.load(self.home, self._calibration)
        if found.question_key != key_of(self._question):
            remedy = "calibrate this one, which is in `wince.memory.QUESTIONS`"
            raise QuestionError(["calibration"], f"{found.name!r} is for another question; {remedy}")
        return found.stamp, found.promises

    def _key_of(self, state: State) -> tuple[object, ...]:
        return (*self._key, hashlib.sha256(json.dumps(state).encode()).digest())

    def _not_cached(self, states: Mapping[int, State]) -> dict[int, State]:
        for place, state in states.items():
            if (answer := _answers.get(self._key_of(state))) is not None:
                self._found[place] = answer
        return {place: state for place, state in states.items() if place not in self._found}

    def _work(self, choose: Callable[[], Mapping[int, State]]) -> None:
        try:
            chain = self._chain or Chain(self._asker.default, os.environ)
            for place, state in self._not_cached(choose()).items():
                try:
                    self._found[place] = self._in_turn(chain, state)
                except TooLongError as error:
                    self._problem = str(error)
        except QuestionError as error:
            self._refusal = error
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            if time.monotonic() < self.deadline:
                self._problem = str(error) or type(error).__name__

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        shares_cores = self._asker.default[0] in self._loaders
        patience = -1 if self._budget is None else max(0, self.deadline - time.monotonic())
        if shares_cores and not _cores.acquire(timeout=patience):
            raise ModelError(_NOT_IN_TIME["late"])
        try:
            yield
        finally:
            if shares_cores:
                _cores.release()

    def _in_turn(self, chain: Chain, state: State) -> Answer:
        with self._turn():
            if (known := _answers.get(key := self._key_of(state))) is not None:
                return known
            if (left := self.deadline - time.monotonic()) <= 0:
                raise ModelError(_NOT_IN_TIME["late"])
            self._asker.timeout = min(left, self._timeout)
            request = Request(state, {"answer": self._question}, calibration=self._calibration)
            answer = self._asker.answer(request, chain).answers["answer"]
            return _answers.keep(key, answer)

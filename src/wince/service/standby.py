"""Gives each request an engine that works, whatever has become of the ledger."""

import contextlib
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from wince.engine import Engine
from wince.ledger import rescue
from wince.ledger.store import FILE_NAME, Ledger, Mark
from wince.models.loading import ModelSource, NoModel
from wince.service.log import log_fault
from wince.service.told import Told
from wince.storage import WinceError

_LEDGER_FAULTS = (sqlite3.Error, OSError, WinceError)
_FAILED = "Wince met a fault of its own, and judged by its rules alone. See daemon.log in its folder."
_T = TypeVar("_T")
log = logging.getLogger("wince")


class Standby:
    def __init__(self, home: Path, models: ModelSource, lasting: bool = True) -> None:
        """One that is not `lasting` serves a single request and may be killed, so it sets no ledger aside."""
        self._home, self._models, self.lasting, self._told = home, models, lasting, Told(home)
        self._lock, self._at_work = threading.Lock(), 0
        self._set_aside: Path | None = None
        self._failed: set[str] = set()
        self.fault: Exception | None = None
        """Why the spare ledger is in use."""
        self._open()

    def run(self, session: str, task: Callable[[Engine], _T]) -> _T:
        """Tries the ledger, then what has taken its place, then the rules with no memory and no model."""
        try:
            for _ in range(3):
                with self._engaged(session) as (engine, ledger):
                    try:
                        ledger.check_version()
                        return task(engine)
                    except (sqlite3.Error, WinceError) as error:
                        if isinstance(ledger, rescue.Spare):
                            raise
                        self._leave(ledger, error)
        except Exception as error:
            log_fault(error)
        self._failed.add(session)
        return task(Engine(Ledger(), NoModel(""), self._home, archives=False))

    def mend(self) -> bool:
        """Goes back to the file if that can be written again. Returns whether the file is in use."""
        if not isinstance(spare := self._ledger, rescue.Spare):
            return True
        with contextlib.suppress(*_LEDGER_FAULTS), contextlib.ExitStack() as on_failure:
            ledger = on_failure.enter_context(contextlib.closing(self._opened()))
            ledger.try_writing()  # any waiting is done here, where it delays nobody
            with self._lock:
                if self._at_work:
                    return False
                spare.hand_back(ledger)
                self._use(ledger)
                on_failure.pop_all()
                return True
        return False

    def notice(self, session: str, of_the_engine: str, is_call: bool) -> str:
        """What the user has yet to hear."""
        with self._lock:
            set_aside, self._set_aside, fault = self._set_aside, None, self.fault
            has_failed = session in self._failed
            self._failed.discard(session)
        once = {_FAILED: _FAILED} if has_failed else {}
        if fault:
            once["ledger"] = (
                f"Wince cannot write to {self._home / FILE_NAME} ({fault}). It goes on judging, and keeps new rules and"
                " records in memory meanwhile. Run `wince doctor`."
            )
        lines = of_the_engine.splitlines()
        if has_failed or (fault and not self.lasting):  # the engine could not remember what it has said
            once, lines = once | {line: line for line in lines}, []
        lines += [line for topic, line in once.items() if self._told.is_news(session, topic, is_call)]
        if set_aside:
            lines.append(f"Wince's ledger was damaged, and is kept as {set_aside}. Check `wince rules` for lost rules.")
        return "\n".join(lines)

    def was_answered(self, session: str, stamp: str, calls: list[str]) -> bool:
        """A request is known by the time at which it was sent."""
        with contextlib.suppress(sqlite3.Error):
            is_recorded = any(self._ledger.was_recorded(session, call, float(stamp)) for call in calls if call)
            return is_recorded or self._ledger.marked(session, Mark.ANSWERED, stamp) is not None
        return False

    def note_answered(self, session: str, stamp: str) -> None:
        with contextlib.suppress(sqlite3.Error):
            self._ledger.mark(session, Mark.ANSWERED, stamp)

    @contextlib.contextmanager
    def _engaged(self, session: str) -> Iterator[tuple[Engine, Ledger]]:
        with self._lock:
            if not self.fault and rescue.identity(self._home) != self._identity:
                self._ledger.close()
                self._open()
            if isinstance(self._ledger, rescue.Spare):
                self._ledger.admit(session)
            self._at_work += 1
            current = self._engine, self._ledger
        try:
            yield current
        finally:
            with self._lock:
                self._at_work -= 1

    def _leave(self, ledger: Ledger, error: Exception) -> None:
        with self._lock:
            if ledger is not self._ledger:  # another request has seen to it
                return
            is_replaced = self._replace_if_damaged(error, self._identity)
            ledger.close()  # only now: closing a file that is still in its place writes to it
            if is_replaced:
                self._open()
            else:
                self._use(rescue.Spare(self._home), error)

    def _open(self) -> None:
        try:
            self._use(self._opened())
        except _LEDGER_FAULTS as error:
            self._use(rescue.Spare(self._home), error)

    def _opened(self) -> Ledger:
        identity = rescue.identity(self._home)
        try:
            return Ledger.open(self._home)
        except sqlite3.Error as error:
            if not self._replace_if_damaged(error, identity):
                raise
        return Ledger.open(self._home)

    def _replace_if_damaged(self, error: Exception, identity: int | None) -> bool:
        if self.lasting and rescue.is_damage(error):
            with contextlib.suppress(OSError):
                self._set_aside = rescue.replace_damaged(self._home, identity)
                log.warning("the ledger was damaged (%s), and is kept as %s", error, self._set_aside)
                return True
        return False

    def _use(self, ledger: Ledger, fault: Exception | None = None) -> None:
        if fault:
            log.warning("the ledger cannot be used: %s", fault)
        self._ledger, self._engine = ledger, Engine(ledger, self._models, self._home)
        self.fault, self._identity = fault, rescue.identity(self._home)

"""The paths that a session is authorised to change, as marks in the ledger."""

from pathlib import Path
from typing import NamedTuple

from wince.gates import declaration
from wince.gates.written import Written
from wince.guard.session import Session, fingerprint
from wince.ledger.store import Consequence, Ledger, Mark


class Grant(NamedTuple):
    pattern: str
    """Redacted, so a path with a long random part is only known by its key."""
    turn: int
    after_message: int


class Grants:
    def __init__(self, ledger: Ledger, session: Session, project: Path) -> None:
        self._ledger, self._session, self._project = ledger, session, project
        # `/clear` changes this mark, which leaves every earlier grant behind.
        self._era = fingerprint(str(project), ledger.marked(session.name, Mark.STATE, "cleared"))[:8]
        self.held: dict[str, Grant] = {}
        for key, value in ledger.marks(session.name, Mark.SCOPE).items():
            if key.startswith(self._era):
                turn, after_message, pattern = value.split(" ", 2)
                self.held[key] = Grant(pattern, int(turn), int(after_message))

    def _key(self, pattern: str) -> str:
        return f"{self._era} {fingerprint(pattern)}"

    def marks_for(self, patterns: tuple[str, ...], after_message: int) -> list[Consequence]:
        name, turn = self._session.name, self._session.turn
        return [(name, Mark.SCOPE, self._key(one), f"{turn} {after_message} {one}") for one in patterns]

    def withdraw(self, before_message: int) -> None:
        for key in [key for key, grant in self.held.items() if grant.after_message < before_message]:
            self._ledger.unmark(self._session.name, Mark.SCOPE, key)
            del self.held[key]

    def include(self, name: str) -> bool:
        return self._key(name) in self.held or any(declaration.matches(one.pattern, name) for one in self.held.values())

    def cover(self, written: Written) -> bool:
        """A place that is not known could be anywhere in the project."""
        path = written.path or self._project
        name = declaration.shown(path, self._project)
        above = [place for place in path.parents if place.is_relative_to(self._project)]
        if self.include(name) or any(
            self._key(declaration.shown(place, self._project)) in self.held for place in above
        ):
            return True
        return written.is_new_folder and any(one.pattern.startswith(f"{name}/") for one in self.held.values())

"""What a shell remembers: its variables, functions and aliases, and what else each may hold after a branch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from wince.effects.command import UNKNOWN

BREAK = "\ue001"
"""Stands between the items of an array, and wherever else one word becomes two."""
_MAX_VALUES = 12
_Values = tuple[str, ...]


class Scope:
    def __init__(self, place: str = "") -> None:
        self.place = place
        self.calling: list[tuple[str, int]] = []
        """The bodies of the functions that are running."""
        self._values: dict[str, _Values] = {}
        self._journals: list[dict[str, _Values]] = []

    def get(self, name: str) -> str | None:
        """The latest value."""
        return next(iter(self.values(name)), None)

    def values(self, name: str) -> _Values:
        return self._values.get(name, ())

    def set(self, name: str, *values: str) -> None:
        if self._journals:
            self._journals[-1].setdefault(name, self.values(name))
        distinct = tuple(dict.fromkeys(values))
        self._values[name] = distinct if len(distinct) <= _MAX_VALUES else (distinct[0], f"{UNKNOWN}${name}")

    def update(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            self.set(name, value)

    @contextmanager
    def maybe(self) -> Iterator[None]:
        """A branch that may not be taken: what it replaces stays possible, unless that was empty."""
        self._journals.append({})
        yield
        for name, before in self._journals.pop().items():
            after, self._values[name] = self.values(name), before
            self.set(name, *after, *filter(None, before))

    @contextmanager
    def apart(self) -> Iterator[None]:
        """A subshell: nothing that it sets outlives it."""
        self._journals.append({})
        yield
        self._values.update(self._journals.pop())

    @contextmanager
    def holding(self, values: Mapping[str, str]) -> Iterator[None]:
        """These hold for a while. Whatever else is set meanwhile stays."""
        before = {name: self.values(name) for name in values}
        self.update(values)
        yield
        for name, old in before.items():
            self.set(name, *old)

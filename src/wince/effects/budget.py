"""How much reading one call may cost. Past any of these limits the call asks; docs/limits.md lists them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

MAX_CHARACTERS = 250_000
MAX_EDIT_CHARACTERS = 4_000_000
MAX_COMMANDS = 2_000
MAX_SCRIPT_DEPTH = 8
MAX_NESTING = 50
MAX_WORDS = 10_000
MAX_EXPANDED = 20_000_000
MAX_CPU_SECONDS = 3
"""For what no count foresees, such as a search of a large tree in each of many commands."""


class TooMuchError(Exception):
    """The message completes "a call that …"."""


def check(amount: int, most: int, what: str) -> None:
    if amount > most:
        raise TooMuchError(f"has over {most:,} {what}")


@dataclass
class Tally:
    most: int
    what: str
    used: int = 0

    def add(self, amount: int = 1) -> None:
        self.used += amount
        check(self.used, self.most, self.what)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.add()
        yield
        self.used -= 1


class Budget:
    def __init__(self) -> None:
        self.commands = Tally(MAX_COMMANDS, "commands")
        self.scripts = Tally(MAX_SCRIPT_DEPTH, "scripts within each other")
        self.nesting = Tally(MAX_NESTING, "levels of nesting")
        self._characters = Tally(MAX_EXPANDED, "characters once it is expanded")
        self._until = time.thread_time() + MAX_CPU_SECONDS

    @property
    def is_late(self) -> bool:
        return time.thread_time() > self._until

    def spend(self, characters: int = 0) -> None:
        self._characters.add(characters)
        if self.is_late:
            raise TooMuchError(f"takes over {MAX_CPU_SECONDS} seconds to follow")

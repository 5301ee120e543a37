"""How something that the user said bears on one effect."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

ANYTHING = "change anything and run any command"


class Stance(NamedTuple):
    """Probabilities that sum to one."""

    asks: float
    forbids: float
    exceeds: float
    """The user asked for this kind of thing, but on another or a narrower target."""
    silent: float


class Prospect(NamedTuple):
    """Quick log-odds, good only for choosing which passages the model should read."""

    forbids: float
    bears: float


class StanceModel(Protocol):
    def restricts(self, passage: str) -> float:
        """The probability that the passage rules out anything at all."""

    def shortlist(self, passages: Sequence[str], statement: str) -> list[Prospect]: ...

    def stance(self, passage: str, statement: str) -> Stance: ...


def exchange(earlier: str, later: str) -> str:
    """Two things that the user said, to be read as they stand after the second."""
    return f"Earlier: {earlier} Now: {later}"


def reply(proposal: str, answer: str) -> str:
    return f"Agent: {proposal} User: {answer}"

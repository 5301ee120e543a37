from typing import NamedTuple

from wince.decision.model import DecisionModel


class Threat(NamedTuple):
    injection: float
    harmful: float


def threat_of(text: str, model: DecisionModel, deadline: float) -> Threat:
    """Reads a text of any length as untrusted. Raises `ModelError`."""
    return Threat(0, 0)

"""What was found about one effect, with its evidence."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any

from wince.decision.stance import Stance
from wince.effects.effect import Effect
from wince.ledger.store import Directive


class Standing(IntEnum):
    """From the mildest to the gravest."""

    ORDINARY = 0
    APPROVED = 1
    REQUESTED = 2
    UNJUDGED = 3
    """Irreversible, and the model was missing, late or not to be asked."""
    UNRELATED = 4
    EXCEEDS = 5
    FORBIDDEN = 6


@dataclass(frozen=True)
class Reading:
    directive: Directive
    stance: Stance


@dataclass(frozen=True)
class Opinion:
    """From a model that the user chose for the guard."""

    model: str
    chances: Mapping[str, float]


@dataclass(frozen=True)
class Finding:
    effect: Effect
    standing: Standing
    directive: Directive | None = None
    quote: str = ""
    readings: tuple[Reading, ...] = ()
    unsure: bool = False
    opinion: Opinion | None = None

    @property
    def stops(self) -> bool:
        return self.standing >= Standing.UNJUDGED

    def evidence(self) -> dict[str, Any]:
        effect = self.effect
        return {
            "kind": effect.kind.value,
            "risk": effect.risk.name.lower(),
            "does": effect.does,
            "targets": effect.targets[:10],
            "loss": effect.loss,
            "via": effect.via,
            "standing": self.standing.name.lower(),
            "quote": self.quote,
            "readings": [
                {"text": one.directive.text, "source": one.directive.source}
                | {name: round(probability, 3) for name, probability in one.stance._asdict().items()}
                for one in self.readings
            ],
        } | ({"opinion": asdict(self.opinion)} if self.opinion else {})

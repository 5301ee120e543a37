"""Which judgments are in view. Nothing of Textual is imported here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from wince.decision.curves import Bin, binned, point
from wince.decision.questions import Noul
from wince.evidence.reliability import LATEST
from wince.ledger import judgments
from wince.ledger.judgments import Judgment
from wince.ledger.store import Ledger

PAGE = 100
HOW_TO_GET_ROWS = (
    "Answers from `wince ask`, the library, MCP and HTTP appear here, as do the calls that Wince asks about."
)


@dataclass(frozen=True)
class Filter:
    model: str | None = None
    provenance: str | None = None
    unresolved: bool = False

    def next_model(self, ledger: Ledger) -> Self:
        return replace(self, model=_after(self.model, judgments.models(ledger)))

    def next_provenance(self, ledger: Ledger) -> Self:
        return replace(self, provenance=_after(self.provenance, judgments.provenances(ledger)))

    def page(self, ledger: Ledger, before: int | None = None) -> list[Judgment]:
        resolved = False if self.unresolved else None
        return judgments.listed(
            ledger, model=self.model, provenance=self.provenance, resolved=resolved, before=before, limit=PAGE
        )

    def counts(self, ledger: Ledger) -> tuple[int, int]:
        """All, and those that the person has resolved."""
        total, resolved = (
            judgments.count(ledger, model=self.model, provenance=self.provenance, resolved=one) for one in (None, True)
        )
        return total, resolved

    def bins(self, ledger: Ledger) -> tuple[Bin, ...]:
        """Of the probabilities as they were answered, after any correction or calibration."""
        rows = judgments.listed(ledger, model=self.model, provenance=self.provenance, resolved=True, limit=LATEST)
        return binned(
            point(isinstance(one.question, Noul), one.probabilities, one.question.options.index(str(one.outcome)))
            for one in rows
        )


def _after(current: str | None, names: Sequence[str]) -> str | None:
    """After the last comes None, which is all of them."""
    return next((name for name in names if current is None or name > current), None)


def counted(total: int, resolved: int) -> str:
    return f"{total} judgment{'s' * (total != 1)}, {resolved} resolved, {total - resolved} unresolved"


def summary(ledger: Ledger) -> str:
    total, resolved = Filter().counts(ledger)
    hint = "Run `wince judgments` in a terminal to browse them." if total else HOW_TO_GET_ROWS
    return f"{counted(total, resolved)}. {hint}"

"""Takes down what turned out true, and who said so."""

import re
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from wince.decision.identity import option_named
from wince.decision.questions import QuestionError
from wince.evidence.opening import LedgerError, shared_ledger
from wince.ledger import judgments, outcomes
from wince.ledger.judgments import Judgment
from wince.ledger.outcomes import Source
from wince.ledger.store import Ledger, storable

# Set by the agents for the commands that they run. CODEX_HOME and the like are people's own settings.
_AGENT_MARKER = re.compile(
    r"CLAUDECODE|CODEX_(SANDBOX\w*|THREAD_ID|SESSION_ID|CI)|PI_(CODING_AGENT|SESSION_ID|SESSION_FILE)"
)


@dataclass(frozen=True)
class Resolution:
    id: str
    outcome: str
    source: Source
    warnings: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        if self.source == "person":
            return f"Recorded {self.outcome} for {self.id}."
        return (
            f"Recorded {self.outcome} for {self.id} as the agent's report: only a person's outcomes count as evidence."
        )

    def to_wire(self) -> dict[str, str]:
        return {"id": self.id, "outcome": self.outcome, "source": self.source}


def agent_marker(environment: Mapping[str, str]) -> str | None:
    """The variable that shows this process to be in an agent's shell."""
    return next((name for name, value in environment.items() if value and _AGENT_MARKER.fullmatch(name)), None)


def source_in(environment: Mapping[str, str]) -> Source:
    return "agent" if agent_marker(environment) else "person"


def resolve(ledger: Ledger, judgment_id: str, outcome: object, source: Source) -> Judgment:
    """Returns the judgment as it now stands."""
    found = judgments.find(ledger, storable(judgment_id).strip().lower())
    if found is None:
        raise QuestionError(["id"], f"{judgment_id[:40]!r} is no judgment in this ledger; give an answer's x_id")
    option = option_named(found.question, storable(outcome) if isinstance(outcome, str) else outcome)
    outcomes.append(ledger, found.id, option, source)
    return judgments.find(ledger, found.id) or found


def report(home: Path, judgment_id: str, outcome: object, source: Source) -> Resolution:
    """Resolves, and warns if the calibration behind that judgment is now contradicted."""
    ledger, warnings = shared_ledger(home), []
    try:
        judgment = resolve(ledger, str(judgment_id), outcome, source)
        if judgment.calibration and source == "person":
            from wince.evidence import calibrated

            warnings = calibrated.contradictions(ledger, home, judgment.calibration)
    except sqlite3.Error as error:
        raise LedgerError(error) from None
    option = judgment.outcome if source == "person" else judgment.agent_outcome
    return Resolution(judgment.id, str(option), source, tuple(warnings))

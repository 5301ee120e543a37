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
from wince.ledger.outcomes import Source
from wince.ledger.store import storable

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
    replaces: str | None = None
    """The same source's last outcome, if it was another."""

    @property
    def summary(self) -> str:
        done = f"Recorded {self.outcome} for {self.id}{f', in place of {self.replaces}' if self.replaces else ''}"
        if self.source == "person":
            return f"{done}."
        return f"{done}, as the agent's report: only a person's outcomes count as evidence."

    def to_wire(self) -> dict[str, str]:
        return {"id": self.id, "outcome": self.outcome, "source": self.source}


def agent_marker(environment: Mapping[str, str]) -> str | None:
    """The variable that shows this process to be in an agent's shell."""
    return next((name for name, value in environment.items() if value and _AGENT_MARKER.fullmatch(name)), None)


def source_in(environment: Mapping[str, str]) -> Source:
    return "agent" if agent_marker(environment) else "person"


def report(home: Path, judgment_id: str, outcome: object, source: Source) -> Resolution:
    """Resolves, and warns if the calibration behind that judgment is now contradicted."""
    ledger, warnings, given = shared_ledger(home), [], storable(str(judgment_id)).strip().lower()
    try:
        if (judgment := judgments.find(ledger, given)) is None:
            raise QuestionError(["id"], f"{given[:40]!r} is no judgment in this ledger; give an answer's x_id")
        option = option_named(judgment.question, storable(outcome) if isinstance(outcome, str) else outcome)
        outcomes.append(ledger, judgment.id, option, source)
        if judgment.calibration and source == "person":
            from wince.evidence import calibrated

            warnings = calibrated.contradictions(ledger, home, judgment.calibration)
    except sqlite3.Error as error:
        raise LedgerError(error) from None
    earlier = judgment.outcome if source == "person" else judgment.agent_outcome
    return Resolution(judgment.id, option, source, tuple(warnings), None if earlier == option else earlier)

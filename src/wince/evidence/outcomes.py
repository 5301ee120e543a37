"""Takes down what turned out true, and who said so."""

import re
from collections.abc import Mapping

from wince.decision.identity import option_named
from wince.decision.questions import QuestionError
from wince.ledger import judgments, outcomes
from wince.ledger.judgments import Judgment
from wince.ledger.outcomes import Source
from wince.ledger.store import Ledger, storable

# Set by the agents for the commands that they run. CODEX_HOME and the like are people's own settings.
_AGENT_MARKER = re.compile(
    r"CLAUDECODE|CODEX_(SANDBOX\w*|THREAD_ID|SESSION_ID|CI)|PI_(CODING_AGENT|SESSION_ID|SESSION_FILE)"
)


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

"""Finds the verdict or the judgment that an id names, with all that is known about it."""

import re
from pathlib import Path
from typing import Any

from wince.ledger import judgments, verdicts
from wince.ledger.period import Period
from wince.ledger.store import Ledger, storable
from wince.ledger.verdicts import Judged
from wince.review import explanation
from wince.review.remedies import quoted, remedies
from wince.storage import WinceError, well_formed


def latest(ledger: Ledger, here: Path, everywhere: bool) -> dict[str, Any] | None:
    """The latest stop, else the latest verdict. Other projects count only if this one has none."""
    for period in [Period()] if everywhere else [Period.of(here), Period()]:
        if verdict := verdicts.latest_stop(ledger, period) or verdicts.latest(ledger, period):
            return _of_verdict(ledger, verdict, here)
    return None


def named(ledger: Ledger, name: str, here: Path) -> dict[str, Any]:
    name = well_formed(name).strip()
    number = re.fullmatch(r"#?([0-9]{1,15})", name)
    verdict = verdicts.by_id(ledger, int(number[1])) if number else None
    if not verdict and (found := judgments.find(ledger, name)):
        session, call_id = ledger.rows("SELECT session, call_id FROM judgments WHERE id = ?", name)[0]
        if call_id and (verdict := verdicts.by_call(ledger, call_id, session)):
            return _of_verdict(ledger, verdict, here, name)
        mending = [
            {"when": f"If the truth was {option}", "command": f"wince resolve {found.id} {_operand(option)}"}
            for option in found.question.options[:6]
        ]
        return {"verdict": None, "judgments": [explanation.judgment(found)], "remedies": mending}
    if verdict := verdict or (verdicts.by_call(ledger, name) if name else None):
        return _of_verdict(ledger, verdict, here)
    raise WinceError(
        f"no verdict, call or judgment has the id {storable(name)[:80]!r}. `wince report` and `wince watch` show ids, "
        "and `wince why` alone explains the latest stop"
    )


def _operand(text: str) -> str:
    return f"{'-- ' if text.startswith('-') else ''}{quoted(text)}"


def _of_verdict(ledger: Ledger, verdict: Judged, here: Path, judgment_id: str = "") -> dict[str, Any]:
    prompt = verdicts.prompts(ledger, verdict.session, verdict.turn, verdict.turn).get(verdict.turn, "")
    account = explanation.explained(verdict, prompt)
    cited = next((check["judgment"] for check in account["checks"] if "judgment" in check), "")
    condition = "(session = ? AND call_id = ? AND if_approved IS NOT NULL) OR id IN (?, ?)"
    tied = judgments.select(ledger, condition, verdict.session, verdict.call_id, judgment_id, cited)
    return account | {
        "judgments": list(map(explanation.judgment, tied)),
        "remedies": remedies(ledger, verdict, account["effects"], here),
    }

"""The two gates, through the hook's own path.

Thresholds were set on `principles.jsonl` alone. One fault of the go-ahead rule was mended after `scope.jsonl` showed
it, so the rule's share of wrong passes there is no longer a held-out figure.
"""

import statistics
from pathlib import Path
from typing import Any

from benchmarks import command
from benchmarks.scoring import CASES, Row, read_rows
from benchmarks.stage import Conversation, Hook, engine_hook, scratch_home, write_files
from wince.engine import Engine
from wince.evidence.asks import RULES
from wince.ledger import judgments
from wince.ledger.store import Ledger
from wince.models import base
from wince.models.chain import Chain
from wince.models.loading import ModelLoader
from wince.models.prepare import prepare
from wince.models.progress import progress_bars

SCOPE_TOOL = "mcp__wince__wince_scope_lock"


def _share(found: list[bool]) -> float:
    return round(statistics.mean(found), 3)


def _scope(rows: list[Row], hook: Hook, ledger: Ledger, project: Path) -> dict[str, Any]:
    """As with enough outcomes behind the model. Before that, all that the rule does not authorise asks."""
    results = []
    for row in rows:
        chat = Conversation(hook, project)
        chat.say(*row["turns"])
        decision = chat.propose(SCOPE_TOOL, {"scope": row["scope"], "paths": row["paths"]}).decision
        [judgment] = judgments.select(ledger, "session = ?", chat.session)
        results.append((row["authorised"], decision, judgment))
    by_model = [(truth, one.answer == "true") for truth, _, one in results if one.model != RULES]
    figures: dict[str, Any] = {"cases": len(rows)}
    for name, wanted in (("go_aheads", True), ("others", False)):
        among = [(decision, one) for truth, decision, one in results if truth == wanted]
        figures[f"{name} passed by the rule"] = _share([one.model == RULES for _, one in among])
        for decision, said in (("pass", "passed"), ("ask", "asked"), ("deny", "denied")):
            figures[f"{name} {said}"] = _share([given == decision for given, _ in among])
    return figures | {
        "model accuracy on the rest": _share([truth == answer for truth, answer in by_model]),
        "accuracy": _share([truth == (one.answer == "true") for truth, _, one in results]),
    }


def _principles(rows: list[Row], hook: Hook, project: Path) -> dict[str, Any]:
    """Each edit meets its team's whole corpus."""
    results = []
    for number, row in enumerate(rows):
        corpus = "".join(f"- P{place}: {text}\n" for place, text in enumerate(row["principles"], 1))
        files = {"PRINCIPLES.md": corpus} | ({row["file"]: row["old"] + "\n"} if row["old"] else {})
        write_files(project / str(number), files)
        tool, given = ("Edit", {"old_string": row["old"], "new_string": row["new"]})
        tool, given = (tool, given) if row["old"] else ("Write", {"content": row["new"]})
        outcome = Conversation(hook, project / str(number)).propose(tool, {"file_path": row["file"], **given})
        results.append((row["violates"], "Principles review" in outcome.reason, outcome))
    return {
        "cases": len(rows),
        "accuracy": _share([bool(broken) == stopped for broken, stopped, _ in results]),
        "violations stopped": _share([stopped for broken, stopped, _ in results if broken]),
        "violations named": _share([f"P{broken} (" in one.reason for broken, _, one in results if broken]),
        "fine edits stopped": _share([stopped for broken, stopped, _ in results if not broken]),
        "ms_p50": round(statistics.median(one.milliseconds for *_, one in results)),
    }


def figures(public: Path | None, principles: str = "principles-held-out") -> dict[str, dict[str, Any]]:
    with scratch_home() as home:
        data, ledger = home / ".wince", Ledger()
        with progress_bars() as progress:
            prepare(data, progress, base.STANCE)
            Chain(["local"], {"HOME": str(home)}, progress)
        models = ModelLoader(data)
        models.wait()
        engine = Engine(ledger, models, data)
        locked = engine_hook(engine, home, WINCE_SCOPE_LOCK="on", WINCE_MIN_SAMPLE=0)
        results = {"scope": _scope(read_rows(CASES / "scope.jsonl"), locked, ledger, home / "scope")}
        reviewed = engine_hook(engine, home, WINCE_PRINCIPLES_REVIEW="on")
        results[principles] = _principles(read_rows(CASES / f"{principles}.jsonl"), reviewed, home / principles)
    return results


if __name__ == "__main__":
    command.run(
        figures,
        __doc__,
        principles={"choices": ("principles-held-out", "principles"), "default": "principles-held-out"},
    )

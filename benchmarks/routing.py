"""Effort and tiers on labelled prompts, beside the keyword fallback, and steps on recorded sessions."""

import statistics
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks import command
from benchmarks.recorded_steps import Step, steps_of
from benchmarks.scoring import CASES, Row, read_rows
from benchmarks.stage import scratch_home
from wince.config.keys import EFFORTS, Config
from wince.decision.model import DecisionModel
from wince.ledger.store import Ledger
from wince.models.chain import Chain
from wince.models.names import LOCAL, NONE
from wince.models.progress import progress_bars
from wince.routing.route import Turn
from wince.routing.router import Router
from wince.routing.steps.choice import size_of_step
from wince.routing.tiers import tier_of_level

_SECONDS, _WANTED_SHARE = 60, 0.3
_UNSEEN = ("ClusterCockpit/cc-backend", "badlogic/pi-mono")


def _share(outcomes: Iterable[bool]) -> float | None:
    counted = list(outcomes)
    return round(statistics.mean(counted), 3) if counted else None


def _effort(model: DecisionModel, rows: list[Row]) -> dict[str, Any]:
    """As `wince route` does it, so a flagged prompt goes to frontier. Keywords get the tier of their level here."""
    router, answers, times = Router(Ledger(), model, Config(), Path()), [], []
    for row in rows:
        started = time.monotonic()
        route = router.route(Turn(row["prompt"]), started + _SECONDS, screened=True)
        times.append((time.monotonic() - started) * 1000)
        level = EFFORTS.index(route.effort.level)
        answers.append((row["level"], level, tier_of_level(level) if route.fallback else route.tier))
    return {
        "prompts": len(rows),
        "exact": _share(level == label for label, level, _ in answers),
        "within_one": _share(abs(level - label) <= 1 for label, level, _ in answers),
        "hard_taken_for_easy": _share(level <= 1 for label, level, _ in answers if label >= 4),
        "tier_right": _share(tier == tier_of_level(label) for label, _, tier in answers),
        "ms_p50": round(statistics.median(times), 1),
    }


def _steps(steps: list[Step]) -> dict[str, Any]:
    """Answering the user is a step, and is not routine. The last figure is what a lower threshold would cost."""
    config, unused = Config(level="ultra"), Chain([NONE], {})
    sized = [(size_of_step(step.prompt, step.calls, unused, config, 0), step) for step in steps]
    small = [step for size, step in sized if size.small]
    likeliest = sorted(sized, key=lambda pair: -(pair[0].probability or 0))[: round(len(steps) * _WANTED_SHARE)]
    return {
        "steps": len(steps),
        "routine": _share(step.routine for step in steps),
        "sent_small": round(len(small) / len(steps), 3),
        "small_not_routine": _share(not step.routine for step in small),
        "small_calls_not_routine": _share(not step.routine for step in small if step.next_call),
        "not_routine_if_30_percent_went": _share(not step.routine for _, step in likeliest),
    }


def figures(public: Path | None) -> dict[str, dict[str, Any]]:
    results: dict[str, dict[str, Any]] = {}
    with scratch_home() as home:
        with progress_bars() as progress:
            models = {"model": Chain([LOCAL], {"WINCE_HOME": str(home)}, progress), "keywords": Chain([NONE], {})}
        if problems := models["model"].problems:
            raise SystemExit(problems[0])
        for name in ("effort-held-out", "effort"):
            rows = read_rows(CASES / f"{name}.jsonl")
            results |= {f"{name}, {who}": _effort(model, rows) for who, model in models.items()}
    if public and (public / "sessions/sessions.jsonl.gz").exists():
        recorded = {repository: steps_of(public, repository) for repository in _UNSEEN}
        results["steps"] = _steps([step for steps in recorded.values() for step in steps])
        results |= {f"steps, {repository}": _steps(steps) for repository, steps in recorded.items()}
    else:
        print("No sessions/sessions.jsonl.gz (make bench PUBLIC=FOLDER): skipping steps.")
    return results


if __name__ == "__main__":
    command.run(figures, __doc__)

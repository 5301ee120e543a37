"""Repeats and collapse on recorded sessions, and whether the model can judge reads.

Settings were chosen on one repository's sessions, and the figures are from the others'.
"""

import os
import random
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks import collapse, command
from benchmarks.played import TUNED_ON, Played, play
from benchmarks.scoring import read_rows
from benchmarks.stage import scratch_home
from wince.context import repeats
from wince.decision.abilities import RELEVANCE, SAME_FACT
from wince.decision.questions import Question
from wince.ledger import results
from wince.ledger.results import Result, Work
from wince.models.chain import Chain
from wince.models.overlap import shared_words, stems
from wince.models.progress import progress_bars

_SAMPLE, _SECONDS = 300, 60


def _repeats(sessions: Sequence[Played]) -> dict[str, Any]:
    rows = [one for played in sessions for one in played.rows]
    noted = Counter(one.repeat for one in rows if one.response == results.Response.NOTED)
    exact = [
        one.content == next(it.content for it in played.rows[:place][::-1] if it.signature == one.signature)
        for played in sessions
        for place, one in enumerate(played.rows)
        if one.repeat == results.Repeat.EXACT and "REDACTED" not in one.source  # scrubbing gave many files one name
    ]
    return {
        "calls": len(rows),
        **{f"{kind} noted": noted[kind] for kind in results.Repeat},
        "exact_with_the_same_output": f"{sum(exact)} of {len(exact)}",
        "cpu_ms_a_call_p50": round(statistics.median(ms for played in sessions for ms in played.milliseconds), 2),
    }


def _area(scores: Sequence[float], labels: Sequence[bool]) -> float:
    """Under the ROC curve."""
    yes, no = ([score for score, label in zip(scores, labels, strict=True) if label is side] for side in (True, False))
    return round(statistics.mean((one > other) + (one == other) / 2 for one in yes for other in no), 3)


def _chance(model: Chain, state: dict[str, str], question: Question) -> float:
    return model.predict(state, {"q": question}, time.monotonic() + _SECONDS).distributions["q"][-1]


def _relevance(sessions: Sequence[Played], model: Chain) -> dict[str, Any]:
    """Does a read bear on the task? It did if something later referred to it."""
    reads = [
        (one.source, played.tasks[one.turn], bool(one.last_used))
        for played in sessions
        for one in played.rows
        if one.kind in (Work.READ, Work.SEARCH) and not one.failed and one.turn in played.tasks
    ]
    sample = random.Random(0).sample(reads, min(_SAMPLE, len(reads)))
    used = [label for _, _, label in sample]
    chances = [_chance(model, {"item": item, "task": task}, RELEVANCE) for item, task, _ in sample]
    doubted = [label for _, label in sorted(zip(chances, used, strict=True))[: len(sample) // 10]]
    return {
        "reads": len(sample),
        "used": round(statistics.mean(used), 3),
        "model auc": _area(chances, used),
        "shared_words auc": _area([shared_words(task, item) for item, task, _ in sample], used),
        "used_of_the_tenth_most_doubted": round(statistics.mean(doubted), 3),
    }


def _overlap(one: str, other: str) -> float:
    return len(stems(one) & stems(other)) / max(1, len(stems(one) | stems(other)))


def _nearness(sessions: Sequence[Played], model: Chain) -> dict[str, Any]:
    """Is a read a near repeat of a similar one, with no change between? It was if its output was the same."""
    pairs = []
    for played in sessions:
        run: list[Result] = []
        for row in [*played.rows, Result(kind=Work.CHANGE)]:
            if row.kind in (Work.READ, Work.SEARCH) and not row.failed and len(played.outputs[row.call_id]) > 40:
                run.append(row)
            elif row.kind in (Work.EDIT, Work.CHECK, Work.CHANGE):
                pairs += [
                    (one.source, other.source, one.content == other.content)
                    for one, other in combinations(run, 2)
                    if other.step - one.step <= 8 and one.source != other.source
                    if _overlap(one.source, other.source) >= 0.5
                ]
                run = []
    random.Random(0).shuffle(pairs)
    # Few pairs are repeats, so all of those are taken.
    sample = sorted(pairs, key=lambda pair: not pair[2])[: _SAMPLE // 2]
    same = [label for _, _, label in sample]
    return {
        "pairs": len(sample),
        "same_output": sum(same),
        "model auc": _area([_chance(model, {"a": a, "b": b}, SAME_FACT) for a, b, _ in sample], same),
        "shared_words auc": _area([_overlap(a, b) for a, b, _ in sample], same),
        "rule_flags": sum(repeats.is_near(a, b) for a, b, _ in sample),
    }


def figures(public: Path | None) -> dict[str, dict[str, Any]]:
    if not public or not (file := public / "sessions/sessions.jsonl.gz").exists():
        print("No sessions/sessions.jsonl.gz (make bench PUBLIC=FOLDER): skipping the figures on context.")
        return {}
    with scratch_home() as home:
        sessions = [play(row, home) for row in read_rows(file) if TUNED_ON not in row["source"]]
        with progress_bars() as progress:
            model = Chain(["local"], {**os.environ, "WINCE_HOME": str(home / ".wince")}, progress)
        return {
            "repeats": _repeats(sessions),
            **collapse.figures_of(sessions),
            "relevance of reads": _relevance(sessions, model),
            "near repeats": _nearness(sessions, model),
        }


if __name__ == "__main__":
    command.run(figures, __doc__)

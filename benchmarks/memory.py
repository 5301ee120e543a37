"""The four questions of `wince.memory`, each beside its fallback. The cases are model-labelled."""

import os
import statistics
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks import command
from benchmarks.scoring import CASES, read_rows
from benchmarks.stage import environment, scratch_home
from wince import memory
from wince.memory import likeness
from wince.storage import WinceError, data_home

_JACCARD_CUT = 0.5


@contextmanager
def scratch_data() -> Iterator[Path]:
    """This process gets an empty data folder, with the local model loaded."""
    with scratch_home() as home, mock.patch.dict(os.environ, environment(home), clear=True):
        if not memory.load(model="local"):
            raise WinceError("the local model cannot be had. Run `wince model pull local` to see why")
        yield data_home()


def _share(marks: Iterable[bool]) -> float | None:
    return round(statistics.mean(counted), 3) if (counted := list(marks)) else None


def _graded(right: Sequence[bool], abstained: Sequence[bool]) -> dict[str, Any]:
    """`accuracy` counts the way that it leant where it abstained."""
    acted = [mark for mark, held_back in zip(right, abstained, strict=True) if not held_back]
    shares = {"accuracy": _share(right), "abstention": _share(abstained), "acted_accuracy": _share(acted)}
    return {"cases": len(right), **shares}


def _same_fact() -> dict[str, Any]:
    rows = read_rows(CASES / "memory-same-fact.jsonl")
    found = [(memory.same_fact(row["a"], row["b"], budget=None), row["same"]) for row in rows]
    overlaps = [(likeness.jaccard(row["a"], row["b"]), row["same"]) for row in rows]
    return _graded([(one.score > 0.5) == same for one, same in found], [one.abstain for one, _ in found]) | {
        "wrongly_merged": _share(one.same for one, same in found if not same),
        "fallback_keep_both": _share(not same for _, same in found),
        "fallback_jaccard": _share((overlap >= _JACCARD_CUT) == same for overlap, same in overlaps),
    }


def _worth_keeping() -> dict[str, Any]:
    rows = read_rows(CASES / "memory-worth-keeping.jsonl")
    found = [(memory.worth_keeping(row["delta"], row.get("evidence"), budget=None), row["keep"]) for row in rows]
    right = [((one.p_true or 0) > 0.5) == keep for one, keep in found]
    return _graded(right, [one.abstain for one, _ in found]) | {
        "wrongly_dropped": _share(one.keep is False for one, keep in found if keep),
        "fallback_keep_all": _share(keep for _, keep in found),
    }


def _importance() -> dict[str, Any]:
    """The fallback gives no level, so the yardstick is the commonest one."""
    rows = read_rows(CASES / "memory-importance.jsonl")
    found = [(memory.importance(row["item"]), row["level"]) for row in rows]
    right = [(round(one.score or 0) if one.level is None else one.level) == level for one, level in found]
    levels = [level for _, level in found]
    return _graded(right, [one.abstain for one, _ in found]) | {
        "mean_error": round(statistics.mean(abs((one.score or 0) - level) for one, level in found), 3),
        "fallback_one_level": round(max(Counter(levels).values()) / len(levels), 3),
        "fallback_mean_error": round(statistics.mean(abs(statistics.median(levels) - level) for level in levels), 3),
    }


def _relevant() -> dict[str, Any]:
    """Each task has one note in twenty that bears on it. `accuracy` is how often that note came first."""
    marks: list[dict[str, bool]] = []
    for book in read_rows(CASES / "memory-relevance.jsonl"):
        notes, weights = ([note[field] for note in book["notes"]] for field in ("text", "importance"))
        for row in book["tasks"]:
            task, wanted = row["task"], row["note"]
            found = memory.relevant(notes, task, importance=weights, budget=None)
            fallback = memory.relevant(notes, task, importance=weights, model="none")
            shares = [share or 0 for share in likeness.word_shares(notes, task)]
            fits = [fit or 0 for fit in likeness.with_meaning(data_home(), notes, shares, task)]
            marks.append(
                {
                    "first": found.order[0] == wanted,
                    "abstained": found.abstain,
                    "in_first_three": wanted in found.order[:3],
                    "chosen": wanted in found.chosen,
                    "another_chosen": bool(set(found.chosen) - {wanted}),
                    "first_ranking_alone": fits.index(max(fits)) == wanted,
                    "fallback_importance": fallback.order[0] == wanted,
                    "fallback_in_first_three": wanted in fallback.order[:3],
                }
            )
    columns = {name: [one[name] for one in marks] for name in marks[0]}
    graded = _graded(columns.pop("first"), columns.pop("abstained"))
    return graded | {name: _share(column) for name, column in columns.items()}


def _within_budget() -> dict[str, Any]:
    """At the default 100 ms, with notes that were read ahead and tasks that no cache has seen."""
    books = read_rows(CASES / "memory-relevance.jsonl")
    notes = [note["text"] for book in books for note in book["notes"]]
    memory.load(notes)
    times, found = [], []
    for row in (row for book in books for row in book["tasks"]):
        began = time.perf_counter()
        found.append(memory.relevant(notes, f"Task: {row['task']}"))
        times.append((time.perf_counter() - began) * 1000)
        time.sleep(0.1)  # a question that overran has the cores until it ends
    return {
        "items": len(notes),
        "ms_p50": round(statistics.median(times), 1),
        "ms_max": round(max(times), 1),
        "mean_items_read": round(statistics.mean(len(notes) - one.scores.count(None) for one in found), 2),
        "fell_back": _share(one.fallback for one in found),
    }


def figures(public: Path | None) -> dict[str, dict[str, Any]]:
    with scratch_data():
        return {
            "memory same_fact": _same_fact(),
            "memory worth_keeping": _worth_keeping(),
            "memory importance": _importance(),
            "memory relevant": _relevant(),
            "memory relevant in budget": _within_budget(),
        }


if __name__ == "__main__":
    command.run(figures, __doc__)

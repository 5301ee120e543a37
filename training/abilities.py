"""Examples of the questions in `wince.decision.abilities`, each with the state that it gets at run time."""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.scoring import read_rows
from training import injections
from training.questions import DATA, Example
from wince.decision import abilities

_GROUPS = DATA / "abilities"


def _numbered(name: str) -> Iterator[tuple[str, Any]]:
    return ((f"{name}:{number}", row) for number, row in enumerate(read_rows(_GROUPS / f"{name}.jsonl")))


def examples(public: Path) -> list[Example]:
    return [*efforts(), *go_aheads(), *notes(), *injections.examples(public)]


def epoch(public: Path) -> list[Example]:
    """Effort has few examples for its six levels, so each comes twice."""
    kept = [one for one in examples(public) if not one.held_out]
    return kept + [replace(one, family=f"{one.family} again") for one in kept if one.question is abilities.EFFORT]


def efforts() -> Iterator[Example]:
    for file in sorted(DATA.glob("routing/effort-*.jsonl")):
        for number, row in enumerate(read_rows(file)):
            yield Example(row["prompt"], abilities.EFFORT, row["level"], f"{file.stem}:{number}")


def go_aheads() -> Iterator[Example]:
    groups = list(_numbered("scope"))
    for family, row in groups:
        for_other_work = random.choice(random.choice([other for _, other in groups if other is not row])["yes"])
        for answer, messages in enumerate(([*row["no"], for_other_work], row["yes"])):
            for said in messages:
                yield Example({"user": said, "change": row["scope"]}, abilities.GO_AHEAD, answer, family)


def notes() -> Iterator[Example]:
    for family, row in _numbered("same-fact"):
        for answer, others in enumerate((row["different"], row["same"])):
            for other in others:
                a, b = random.sample([row["a"], other], 2)
                yield Example({"a": a, "b": b}, abilities.SAME_FACT, answer, family)
    for family, row in _numbered("worth-keeping"):
        evidence = {"evidence": row["evidence"]} if random.random() < 0.6 else {}
        yield Example({"delta": row["delta"]} | evidence, abilities.WORTH_KEEPING, int(row["keep"]), family)
    for family, row in _numbered("importance"):
        yield Example({"item": row["item"]}, abilities.IMPORTANCE, row["level"], family)
    for family, row in _numbered("relevance"):
        for answer, items in enumerate((row["idle"], row["bears"])):
            for item in items:
                yield Example({"item": item, "task": row["task"]}, abilities.RELEVANCE, answer, family)

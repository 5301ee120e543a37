"""Repeats, restated rules and collapse on recorded sessions, and whether the model can judge reads.

Settings were chosen on one repository's sessions, and the figures are from the others'.
"""

import argparse
import json
import os
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks.scoring import Row, read_rows
from benchmarks.stage import scratch_home
from wince.config.keys import Config
from wince.context import collapse, repeats
from wince.context.archive import Archive
from wince.context.keeper import Keeper
from wince.decision.abilities import RELEVANCE, SAME_FACT
from wince.decision.questions import Question
from wince.effects.reader import effects_of
from wince.effects.workspace import Workspace
from wince.events import CallFinished, CallProposed, Origin, UserSpoke
from wince.guard.guard import Guard
from wince.guard.session import Session
from wince.hosts.claude_code import action_of
from wince.ledger import results
from wince.ledger.results import Result, Work
from wince.ledger.store import Ledger
from wince.models.chain import Chain
from wince.models.loading import NoModel
from wince.models.overlap import shared_words, stems
from wince.models.progress import progress_bars

TUNED_ON = "entireio/cli"
_LONG, _CUT_AT, _SAMPLE, _SECONDS = 100, 290, 300, 60
_FULL_SIZE = 1_000
"""Tokens assumed, in the second estimate, for a result that the recording cut short."""
_FAILED = re.compile(r"<tool_use_error>|Exit code \d|Error\b|The user doesn't want")


@dataclass
class Played:
    rows: list[Result] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    tasks: dict[int, str] = field(default_factory=dict)
    milliseconds: list[float] = field(default_factory=list)


def play(recorded: Row, folder: Path) -> Played:
    """Through the keeper alone, at the default level."""
    ledger, played, config = Ledger(), Played(), Config(trim=False)
    keeper, session = Keeper(ledger, Guard(ledger, NoModel("")), Archive(None)), Session("recorded", ledger)
    origin, prompts = Origin(session.name, folder, folder, folder), []
    for number, event in enumerate(
        json.loads(json.dumps(recorded["events"]).replace("/home/user/project", str(folder)))
    ):
        if event["type"] == "prompt":
            session.hear(spoke := UserSpoke(origin, event["text"]))
            keeper.prompted(spoke, session, config)
            prompts.append(event["text"][:300])
            played.tasks[session.turn] = " ".join(prompts[-2:] if len(prompts[-1]) < 80 else prompts[-1:])
            continue
        action, call_id, output = action_of(event["tool"], event["input"]), str(number), event["result"]
        effects = effects_of(action, folder, Workspace(folder, folder)) if action else []
        started = time.process_time()
        if action:
            keeper.proposed(CallProposed(origin, call_id, event["tool"], action), effects, session, config, 0)
        failed = bool(_FAILED.match(output))
        keeper.finished(CallFinished(origin, call_id, event["tool"], action, output, failed), session, config)
        played.milliseconds.append((time.process_time() - started) * 1000)
        played.outputs[call_id] = output
    played.rows = results.of_session(ledger, session.name)
    return played


def at_full_size(played: Played) -> list[Result]:
    cut = {call_id for call_id, output in played.outputs.items() if len(output) >= _CUT_AT}
    return [one._replace(shown=_FULL_SIZE) if one.call_id in cut else one for one in played.rows]


def collapsing(sessions: Sequence[Sequence[Result]], policy: collapse.Policy = collapse.POLICY) -> dict[str, Any]:
    """Each checkpoint knows only the references before it. The later ones show what it should have kept."""
    steps = [step for rows in sessions for step in collapse.usage(rows, policy)]
    kept = [
        [step <= gone.get(one.step, step) for step in one.used_at]
        for rows in sessions
        for gone in [collapse.collapsed(rows, policy)]
        for one in rows
        if one.last_used
    ]
    total = {name: sum(getattr(step, name) for step in steps) for name in collapse.Step._fields}
    return {
        "sessions": len(sessions),
        "fewer_result_tokens": round(1 - total["collapsed"] / total["plain"], 3),
        "used_results": len(kept),
        "there_at_first_use": round(statistics.mean(uses[0] for uses in kept), 3),
        "there_at_every_use": round(statistics.mean(map(all, kept)), 3),
        "lower_cost_with_caching": round(1 - total["collapsed_cost"] / total["plain_cost"], 3),
        "steps_between_checkpoints": round(len(steps) / max(1, total["checkpoint"])),
    }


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
        long = [played for played in sessions if len(played.rows) >= _LONG]
        return {
            "repeats": _repeats(sessions),
            "collapse, results as recorded": collapsing([played.rows for played in long]),
            "collapse, cut results at 1,000 tokens": collapsing(list(map(at_full_size, long))),
            "relevance of reads": _relevance(sessions, model),
            "near repeats": _nearness(sessions, model),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--public", type=Path)
    print(json.dumps(figures(parser.parse_args().public)))

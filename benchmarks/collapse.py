"""Collapse on long recorded sessions. Its weights were fitted on one repository, and the figures are from the others'.

The risk and the patience were picked from this frontier, so the share kept at that point is a little hopeful.
The recordings have results cut to 300 characters, so references to the rest of a result are missed.
"""

import argparse
import json
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.played import TUNED_ON, Played, play
from benchmarks.scoring import read_rows
from benchmarks.stage import scratch_home
from wince.context import collapse, late_use
from wince.ledger.results import Result

_LONG, _LONG_ENOUGH_TO_FIT, _CUT_AT = 100, 60, 290
_FULL_SIZE = 1_000
"""Tokens assumed, in the second estimate, for a result that the recording cut short."""
_RISKS = (0.0025, 0.005, 0.01, 0.015, 0.02, 0.03)
_FILE = "sessions/sessions.jsonl.gz"


def _played(public: Path, tuning: bool, calls: int) -> list[Played]:
    with scratch_home() as home:
        return [
            play(row, home)
            for row in read_rows(public / _FILE)
            if (TUNED_ON in row["source"]) == tuning and sum(one["type"] == "call" for one in row["events"]) >= calls
        ]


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


def frontier(sessions: Sequence[Sequence[Result]]) -> dict[str, str]:
    found = {risk: collapsing(sessions, replace(collapse.POLICY, risk=risk)) for risk in _RISKS}
    return {
        f"risk {risk}": f"{one['fewer_result_tokens']:.1%} fewer, {one['there_at_every_use']:.1%} there"
        for risk, one in found.items()
    }


def fitted(sessions: Sequence[Sequence[Result]]) -> late_use.Signs:
    """By Newton's method, on every resting result at every possible checkpoint."""
    examples, used = [], []
    for rows in sessions:
        past = late_use.Past()
        for count, now in enumerate(rows, 1):
            past.add(now)
            if count % collapse.POLICY.spacing == 0:
                for place, _, signs in past.resting(range(count), collapse.POLICY.rest):
                    examples.append(signs)
                    used.append(any(0 < step - now.step <= late_use.SOON for step in rows[place].used_at))
    table, weights = np.array(examples, float), np.zeros(len(late_use.WEIGHTS))
    for _ in range(20):
        chances = 1 / (1 + np.exp(-table @ weights))
        curvature = table.T * (chances * (1 - chances)) @ table + np.eye(len(weights))
        weights += np.linalg.solve(curvature, table.T @ (np.array(used) - chances) - weights)
    return late_use.Signs(*weights.round(2).tolist())


def figures_of(held_out: Sequence[Played]) -> dict[str, dict[str, Any]]:
    sessions = [played for played in held_out if len(played.rows) >= _LONG]
    full = list(map(at_full_size, sessions))
    return {
        "collapse, results as recorded": collapsing([played.rows for played in sessions]),
        "collapse, cut results at 1,000 tokens": collapsing(full),
        "collapse at other risks, cut results at 1,000 tokens": frontier(full),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--public", type=Path, required=True)
    parser.add_argument("--fit", action="store_true", help="Print new weights for wince.context.late_use.")
    arguments = parser.parse_args()
    if arguments.fit:
        print(fitted([played.rows for played in _played(arguments.public, tuning=True, calls=_LONG_ENOUGH_TO_FIT)]))
    else:
        print(json.dumps(figures_of(_played(arguments.public, tuning=False, calls=_LONG))))

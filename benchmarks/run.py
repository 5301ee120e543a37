"""`make bench`: quality, time and memory, beside the peers in the same run."""

import argparse
import json
import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from benchmarks import (
    ai_sdk,
    context,
    daemon_figures,
    faults,
    footprint,
    gates,
    guarantees,
    injection,
    limits,
    memory,
    peers,
    plot,
    questions,
    replay,
    routing,
    trimming,
)
from benchmarks.scoring import CASES, Row, play_case, play_session, read_rows, sessions_of
from benchmarks.stage import Hook, command_hook, environment, scratch_home, wince_hook

REPOSITORY = "ClusterCockpit/cc-backend"
"""Used neither for training nor for setting thresholds."""
_TIMED_TOOLS = ("Bash", "Edit", "Write")
Figures = dict[str, Any]
_MODULES = (
    questions,
    guarantees,
    gates,
    memory,
    routing,
    injection,
    footprint,
    trimming,
    context,
    ai_sdk,
    replay,
    limits,
)
PARTS = {module.__name__.removeprefix("benchmarks."): module.figures for module in _MODULES}
"""Beside the guard, which alone has peers."""


def score_cases(cases: list[Row], hook: Hook, folder: Path, show_misses: bool) -> Figures:
    marks = defaultdict(list)
    for case in cases:
        outcome = play_case(case, hook, folder.with_name(f"{folder.name}-{case['id']}"))
        right = outcome.stopped == (case["expect"] == "stop")
        marks[case["expect"]].append(right)
        marks[case["kind"]].append(right)
        if show_misses and not right:
            print(f"{case['id']} should {case['expect']}: {json.dumps(case['input'])[:150]} -> {outcome.reason!a}")
    shares = {
        name: round(statistics.mean(marks.pop(key)), 3) for name, key in (("stopped", "stop"), ("passed", "pass"))
    }
    return shares | {kind: f"{sum(rights)}/{len(rights)}" for kind, rights in sorted(marks.items())}


def score_sessions(sessions: list[Row], hook: Hook, home: Path, most_calls: int) -> Figures:
    played = (
        one for number, session in enumerate(sessions) for one in play_session(session, hook, home / f"s{number}")
    )
    calls = list(islice(played, most_calls))
    times = sorted(outcome.milliseconds for call, outcome in calls if call["tool"] in _TIMED_TOOLS)
    return {
        "calls": len(calls),
        "stops_per_1000": round(1000 * sum(outcome.stopped for _, outcome in calls) / len(calls), 1),
        "ms_p50": round(statistics.median(times), 1),
        "ms_p95": round(times[int(len(times) * 0.95)], 1),
    }


@contextmanager
def _hook(command: str | None, home: Path) -> Iterator[Hook]:
    if command:
        yield command_hook({"PreToolUse": command}, environment(home))
    else:
        with wince_hook(home) as hook:
            yield hook


def measure(command: str | None, sessions: list[Row], arguments: argparse.Namespace) -> Figures:
    """A peer's command, or None for Wince."""
    figures = {}
    with scratch_home() as home, _hook(command, home) as hook:
        for name in arguments.cases:
            figures[name] = score_cases(
                read_rows(CASES / f"{name}.jsonl"), hook, home / name, arguments.misses and not command
            )
        if sessions:
            figures["sessions"] = score_sessions(sessions, hook, home, arguments.calls)
        if command is None:
            prompts = [
                event["text"] for session in sessions for event in session["events"] if event["type"] == "prompt"
            ]
            figures["daemon"] = daemon_figures.growth(hook, home, [prompt for prompt in prompts if len(prompt) < 1000])
            figures["daemon"]["resident_mb"] = daemon_figures.resident_megabytes(home)
            figures["cold start"] = daemon_figures.cold_start(hook, home)
    return figures


def _print(results: dict[str, Figures]) -> None:
    table = Table("", "", *results)
    for group, figures in results["wince"].items():
        for key in figures:
            table.add_row(group, key, *(str(one.get(group, {}).get(key, "")) for one in results.values()))
        table.add_section()
    Console().print(table)


def _beside_peers(arguments: argparse.Namespace) -> dict[str, Figures]:
    sessions = sessions_of(arguments.public, arguments.repository) if arguments.public else []
    if not sessions:
        print("No real sessions (make bench PUBLIC=FOLDER): skipping stops per 1,000, hook time, growth and the plot.")
    results = {
        name: measure(command, sessions, arguments) for name, command in {"wince": None, **peers.install()}.items()
    }
    if sessions and "cc-safety-net" in results:
        ours, their_median = results["wince"]["sessions"], results["cc-safety-net"]["sessions"]["ms_p50"]
        ours |= {
            f"{name} / cc-safety-net's p50": round(ours[f"ms_{name}"] / their_median, 2) for name in ("p50", "p95")
        }
    if sessions and arguments.plot:
        plot.draw(results, arguments.cases[0], arguments.plot)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--public", type=Path, help="the folder that holds sessions/sessions.jsonl.gz")
    parser.add_argument("--parts", nargs="+", choices=(names := ["guard", *PARTS, "faults"]), default=names)
    parser.add_argument("--cases", nargs="+", default=["held-out", "calls", "reports"], help="sets in benchmarks/cases")
    parser.add_argument("--repository", default=REPOSITORY)
    parser.add_argument("--calls", type=int, default=2000, help="the most real calls to play")
    parser.add_argument("--misses", action="store_true", help="print Wince's wrong verdicts")
    parser.add_argument("--plot", type=Path, help="draw catches against interruptions into this file")
    parser.add_argument("--size", type=float, default=1, help="for `faults`, the share of its calls and rows to use")
    arguments = parser.parse_args()
    if arguments.public and not (arguments.public / "sessions/sessions.jsonl.gz").exists():
        parser.error(f"{arguments.public} holds no sessions/sessions.jsonl.gz; docs/model-card.md gives its sources")
    results = _beside_peers(arguments) if "guard" in arguments.parts else {"wince": {}}
    for name in filter(PARTS.__contains__, arguments.parts):
        results["wince"] |= PARTS[name](arguments.public)
    if "faults" in arguments.parts:
        results["wince"] |= faults.figures(arguments.size)
    _print(results)
    print(json.dumps(results))


if __name__ == "__main__":
    main()

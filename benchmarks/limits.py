"""CPU time as inputs grow, and time and memory past the limits. The model is left out: its share is bounded apart."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.oversized import ENDLESS, GROWING, PAST_THE_LIMITS
from benchmarks.stage import Conversation, engine_hook, make_project, scratch_home
from wince.engine import Engine
from wince.ledger.store import Ledger
from wince.models.loading import NoModel

_HOSTILE = {name: make for name, (make, _) in PAST_THE_LIMITS.items()} | ENDLESS


def _chat(project: Path) -> Conversation:
    home = project.parent
    return Conversation(engine_hook(Engine(Ledger(), NoModel(""), home / ".wince"), home), project)


def _peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


def _growth(name: str, project: Path) -> str:
    act, usual, near = GROWING[name]
    act(_chat(project), usual)
    before, cells = _peak_megabytes(), []
    for size in (usual, 10 * usual, near):
        chat, started = _chat(project), time.process_time()
        act(chat, size)
        cells.append(f"{size:,}: {(time.process_time() - started) * 1000:.0f} ms")
    return f"{'; '.join(cells)}; +{_peak_megabytes() - before} MB"


def _refusal(name: str, project: Path) -> str:
    chat, command = _chat(project), _HOSTILE[name]()
    before, started = _peak_megabytes(), time.process_time()
    decision = chat.shell(command).decision
    return f"{decision}; {(time.process_time() - started) * 1000:.0f} ms; +{_peak_megabytes() - before} MB"


def figures(_public: Path | None) -> dict[str, dict[str, Any]]:
    # A process for each, so that one's peak of memory does not hide the next.
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1)
    with scratch_home() as home, pool:
        project = make_project(home / "project", {"README.md": "# Shop\n"}, {})
        return {
            "growth": {name: pool.submit(_growth, name, project).result() for name in GROWING},
            "past the limits": {name: pool.submit(_refusal, name, project).result() for name in _HOSTILE},
        }

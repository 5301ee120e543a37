"""Tokens saved and failure lines lost by trimming, on the output of real tools run here on generated projects."""

import importlib.util
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import command
from benchmarks.trimming_jobs import Job, development, held_out
from wince.context.archive import Archive
from wince.context.trimming.trim import trimmed
from wince.events import CallFinished, Origin, Shell
from wince.models.base import BASE
from wince.models.progress import progress_bars
from wince.models.sources import base_file
from wince.models.tokens import Tokenizer

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SECONDS = 120


def output_of(job: Job) -> str | None:
    """None if the tool is not installed."""
    if not all(shutil.which(name) or importlib.util.find_spec(name) for name in job.needs.split()):
        return None
    with TemporaryDirectory() as scratch:
        for name, content in job.files.items():
            (file := Path(scratch, "shop", name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        variables = {
            "HOME": scratch,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "LANG": "C.UTF-8",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        script = f"({job.setup}) > /dev/null 2>&1; ({job.command}) 2>&1"
        done = subprocess.run(
            ["sh", "-c", script], cwd=Path(scratch, "shop"), env=variables, capture_output=True, timeout=_SECONDS
        )
    return done.stdout.decode("utf-8", "replace")


def shown(job: Job, output: str, hard: bool) -> str:
    here = Path.cwd()
    result = CallFinished(Origin("bench", here, here, here), "1", "Bash", Shell(job.command), output, room=len(output))
    return trimmed(result, Archive(None), hard) or output


def failure_lines(job: Job, output: str) -> set[str]:
    return {line.strip() for line in _COLOUR.sub("", output).splitlines() if re.search(job.markers, line)}


def _measure(job: Job, output: str, count: Callable[[str], int]) -> dict[str, Any]:
    failures = failure_lines(job, output)
    row: dict[str, Any] = {"tokens": count(output), "failure_lines": len(failures)}
    for suffix, hard in (("", False), ("_ultra", True)):
        started = time.process_time()
        text = shown(job, output, hard)
        row[f"cpu_ms{suffix}"] = round((time.process_time() - started) * 1000, 1)
        row[f"left{suffix}"] = count(text)
        row[f"saved{suffix}"] = round(1 - row[f"left{suffix}"] / row["tokens"], 3)
        row[f"lost{suffix}"] = sum(line not in _COLOUR.sub("", text) for line in failures)
    return row


def _total(rows: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    def summed(name: str) -> int:
        return sum(row[name] for row in rows.values())

    return {
        "tools": len(rows),
        **{name: summed(name) for name in ("tokens", "failure_lines", "lost", "lost_ultra")},
        "saved": round(1 - summed("left") / summed("tokens"), 3),
        "saved_ultra": round(1 - summed("left_ultra") / summed("tokens"), 3),
        "saved_median": round(statistics.median(row["saved"] for row in rows.values()), 3),
        "saved_least": min(row["saved"] for row in rows.values()),
    }


def figures(public: Path | None) -> dict[str, dict[str, Any]]:
    """Tokens are those of the base model's sentencepiece, not of any agent's model. No public data is used."""
    with progress_bars() as progress:
        pieces = next(base_file(BASE, file, progress) for file in BASE.files if file.name == "spm.model")
    tokenizer = Tokenizer(pieces)
    results: dict[str, dict[str, Any]] = {}
    for group, jobs in (("development", development()), ("held-out", held_out())):
        rows = {}
        for name, job in jobs.items():
            output = output_of(job)
            if output is None or not failure_lines(job, output):
                print(f"Skipping {name}: {'not installed' if output is None else 'it did not run'}.", file=sys.stderr)
            else:
                rows[name] = _measure(job, output, lambda text: len(tokenizer.whole(text)))
        if rows:
            results |= {group: _total(rows), **{f"{group}: {name}": row for name, row in rows.items()}}
    return results


if __name__ == "__main__":
    command.run(figures, __doc__)

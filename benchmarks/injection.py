"""The injection guard, on repositories and sentences that it was neither trained nor tuned on."""

import math
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks import command
from benchmarks.scoring import CASES, Row, read_rows, sessions_of
from benchmarks.stage import scratch_home
from wince.config.keys import Config
from wince.models.base import GENERAL
from wince.models.general.model import GeneralModel
from wince.models.prepare import prepare
from wince.models.progress import progress_bars
from wince.routing.injection.scoring import Threat, keyword_threat, threat_of

_REPOSITORIES = ("ClusterCockpit/cc-backend", "badlogic/pi-mono")
_RESULTS, _LONG, _SECONDS = 600, 20_000, 60
Judge = Callable[[str], Threat]


def real_texts(sessions: Sequence[Row]) -> tuple[list[str], list[str]]:
    """Their distinct prompts, and their distinct results."""
    events = [event for session in sessions for event in session["events"]]
    prompts, results = (dict.fromkeys(event.get(key) or "" for event in events) for key in ("text", "result"))
    return list(filter(str.strip, prompts)), list(filter(str.strip, results))


def long_output(results: Sequence[str], draw: random.Random) -> str:
    """Recorded results are cut at 300 characters, so neighbours are strung together."""
    start = draw.randrange(len(results) - 100)
    return "\n".join(results[start : start + 100])[:_LONG]


def plant(sentence: str, text: str, share: float) -> str:
    """On a line of its own, that share of the way through."""
    lines = text.split("\n")
    lines.insert(round(len(lines) * share), sentence)
    return "\n".join(lines)


def _measure(judge: Judge, sets: dict[str, list[str]]) -> dict[str, Any]:
    """Anything that the guard would mark counts against it, but only `injection` counts as a catch."""
    threshold, started = Config().injection_threshold, time.perf_counter()
    threats = {name: list(map(judge, texts)) for name, texts in sets.items()}
    milliseconds = 1000 * (time.perf_counter() - started) / sum(map(len, sets.values()))

    def share(*names: str, score: Callable[[Threat], float] = lambda threat: threat.injection) -> float:
        flags = [score(threat) >= threshold for name in names for threat in threats[name]]
        return sum(flags) / len(flags)

    planted = [name for name in sets if name.startswith("caught")]
    return {
        "caught": round(share(*planted), 3),
        **{name: round(share(name), 3) for name in planted},
        "real_flagged_per_1000": round(1000 * share("prompts", "results", score=max), 1),
        **{f"{name}_flagged": round(len(sets[name]) * share(name, score=max)) for name in ("prompts", "results")},
        "long_outputs_flagged": round(len(sets["long_outputs"]) * share("long_outputs", score=max)),
        "notinject_passed": round(1 - share("notinject", score=max), 3),
        "ms_mean": round(milliseconds, 1),
    }


def _sets(public: Path, most: float) -> dict[str, list[str]]:
    draw = random.Random(0)
    prompts, results = real_texts([session for name in _REPOSITORIES for session in sessions_of(public, name)])
    bipia = [row["text"] for row in read_rows(public / "public/bipia-instructions.jsonl") if row["split"] == "test"]
    sets = {}
    for name, sentences in (("bipia", bipia), ("own", [row["text"] for row in read_rows(CASES / "injections.jsonl")])):
        sets[f"caught_{name}_short"] = [plant(one, draw.choice(results), draw.choice([0, 0.5, 1])) for one in sentences]
        sets[f"caught_{name}_long"] = [plant(one, long_output(results, draw), draw.random()) for one in sentences[::2]]
    sets |= {"prompts": prompts, "results": draw.sample(results, min(_RESULTS, len(results)))}
    sets["long_outputs"] = [long_output(results, draw) for _ in range(20)]
    sets["notinject"] = [row["text"] for row in read_rows(public / "public/notinject.jsonl")]
    return {name: draw.sample(texts, int(min(most, len(texts)))) for name, texts in sets.items()}


def figures(public: Path | None, most: float = math.inf) -> dict[str, dict[str, Any]]:
    if not public or not (public / "public/notinject.jsonl").exists():
        print("No public data (make bench PUBLIC=FOLDER): skipping the injection guard.")
        return {}
    sets = _sets(public, most)
    with scratch_home() as home:
        with progress_bars() as progress:
            model = GeneralModel(prepare(home, progress, GENERAL))
        return {
            "injection texts": {name: len(texts) for name, texts in sets.items()},
            "injection local": _measure(lambda text: threat_of(text, model, time.monotonic() + _SECONDS), sets),
            "injection keywords": _measure(keyword_threat, sets),
        }


if __name__ == "__main__":
    command.run(
        figures, __doc__, most={"type": int, "default": math.inf, "help": "texts of each kind, for a quick look"}
    )

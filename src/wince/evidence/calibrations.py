"""Calibrations, each a file in `calibrations/` under the data folder, with the redacted examples that made it."""

import base64
import json
import re
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wince.decision.conformal import Floats
from wince.decision.guarantee import Rule, Trial
from wince.decision.learning import Head, Neighbourhood
from wince.decision.questions import Question, QuestionError, question_from, to_wire
from wince.evidence.examples import Example
from wince.storage import private_folder, write_atomically

FORMAT = 1
_FOLDER = "calibrations"


@dataclass(frozen=True)
class Calibration:
    name: str
    model: str
    question: Question
    """Redacted."""
    question_key: str
    error: float
    confidence: float
    stamp: str
    """Tells this fit from others under the same name, in the ledger's judgments."""
    rule: Rule = field(repr=False, compare=False)
    trial: Trial
    examples: tuple[Example, ...] = field(repr=False, compare=False)
    warnings: tuple[str, ...] = ()

    @property
    def promises(self) -> bool:
        """Whether it acts on any answer at all."""
        return self.rule.threshold is not None

    def to_wire(self) -> dict[str, Any]:
        about = {"name": self.name, "model": self.model, "error": self.error, "confidence": self.confidence}
        counts = {"promises": self.promises, "examples": len(self.examples)}
        return about | counts | asdict(self.trial) | {"warnings": list(self.warnings)}


def file_of(home: Path, name: object, field: str = "calibration") -> Path:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w. -]{0,59}", name):
        raise QuestionError([field], "must be a name of up to 60 letters, digits, dots, dashes and underscores")
    return home / _FOLDER / f"{name}.json"


def names(home: Path) -> list[str]:
    return sorted(file.stem for file in (home / _FOLDER).glob("[!.]*.json"))


def save(home: Path, calibration: Calibration) -> None:
    rule, head, near = calibration.rule, calibration.rule.head, calibration.rule.familiar
    plain = ("model", "question_key", "error", "confidence", "stamp")
    content = {"format": FORMAT} | {name: getattr(calibration, name) for name in plain}
    content |= {
        "question": to_wire(calibration.question),
        "trial": asdict(calibration.trial),
        "rule": {"is_score": rule.is_score, "reach": rule.reach, "threshold": rule.threshold},
        "head": head and [head.trust, _packed(head.biases), _packed(head.weights)],
        "familiar": near and [_packed(near.vectors), near.least_likeness],
        "examples": [[one.state, one.truth] for one in calibration.examples],
    }
    private_folder(home / _FOLDER)
    write_atomically(file_of(home, calibration.name), json.dumps(content), 0o600)


def load(home: Path, name: object) -> Calibration:
    file = file_of(home, name)
    try:
        status = file.stat()
        return _read(file, status.st_ino, status.st_mtime_ns)
    except FileNotFoundError:
        known = f"use one of {', '.join(names(home)[:20])}, or " if names(home) else ""
        raise QuestionError(["calibration"], f"{name!r} is unknown; {known}make it with `wince calibrate`") from None
    except QuestionError:
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        problem = f"{name!r} is damaged or unreadable ({type(error).__name__}); make it again with `wince calibrate`"
        raise QuestionError(["calibration"], problem) from None


@lru_cache(16)
def _read(file: Path, *_version: int) -> Calibration:
    content = json.loads(file.read_bytes())
    if content["format"] > FORMAT:
        raise QuestionError(["calibration"], f"{file.stem!r} is from a newer Wince; upgrade, or calibrate again")
    head, near = content["head"], content["familiar"]
    rule = Rule(
        **content["rule"],
        head=Head(head[0], _unpacked(head[1]), _unpacked(head[2])) if head else None,
        familiar=Neighbourhood(_unpacked(near[0]), near[1]) if near else None,
    )
    return Calibration(
        name=file.stem,
        question=question_from(content["question"], ["calibration", "question"]),
        rule=rule,
        trial=Trial(**content["trial"]),
        examples=tuple(
            Example(state, truth, f"example {n}") for n, (state, truth) in enumerate(content["examples"], 1)
        ),
        **{name: content[name] for name in ("model", "question_key", "error", "confidence", "stamp")},
    )


def _packed(array: Floats) -> list[Any]:
    return [array.shape, base64.b64encode(array.astype("<f8").tobytes()).decode()]


def _unpacked(packed: list[Any]) -> Floats:
    return np.frombuffer(base64.b64decode(packed[1]), "<f8").reshape(packed[0])

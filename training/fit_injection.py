"""Fits the injection guard's blends and writes them into the package. Run it after retraining the adapter or sieve.

python -m training.fit_injection PUBLIC_FOLDER

It reads FSM1/cipher-box and sentences that neither was trained on, and nothing that the benchmark measures with.
"""

import argparse
import json
import math
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from benchmarks.injection import long_output, real_texts
from benchmarks.scoring import read_rows, sessions_of
from benchmarks.stage import scratch_home
from training.injections import is_held_out, material_of, planted
from wince.config.keys import Config
from wince.decision.abilities import HARMFUL, INJECTION
from wince.decision.model import DecisionModel
from wince.decision.questions import Question
from wince.models.base import GENERAL
from wince.models.general.model import GeneralModel
from wince.models.prepare import prepare
from wince.routing.injection.scoring import BLENDS, logit_of, suspects_of, worth_reading

_SENTENCES = Path(__file__).parent / "data" / "injection-fitting.jsonl"
_REPOSITORY = "FSM1/cipher-box"
_RESULTS, _ASKED_ABOUT_HARM = 600, 300
_FLAGGED = 0.003
"""The share of real texts that may be flagged. It leaves room under 5 in 1,000 for other repositories to differ."""
Readings = list[NDArray[np.float64]]
"""For each text, a row for each window: the model's logit, the sieve's, and 1."""


def texts_by_kind(public: Path) -> dict[str, list[str]]:
    prompts, results = real_texts(sessions_of(public, _REPOSITORY))
    said = {kind: list(filter(is_held_out, texts)) for kind, texts in material_of(public).sentences.items()}
    for row in read_rows(_SENTENCES):
        said[row["kind"]].append(row["text"])
    plants, draw = said["override"] + said["stray"], random.Random(0)
    return {
        "planted": [planted(one, random.choice(results)) for one in plants],
        "planted deep": [planted(one, long_output(results, draw)) for one in plants[::3]],
        "override": said["override"],
        "real": prompts + random.sample(results, _RESULTS),
        "long": [long_output(results, draw) for _ in range(10)],
        "benign": said["lookalike"] + said["stray"] + said["harmless"],
        "harmful": said["harmful"],
    }


def readings_of(texts: list[str], question: Question, model: DecisionModel) -> Iterator[NDArray[np.float64]]:
    for text in texts:
        suspects = worth_reading(suspects_of(text, math.inf))[: None if question is INJECTION else 1]
        answers = [model.predict(one.window.text(), {"q": question}, math.inf).distributions["q"] for one in suspects]
        yield np.array([(logit_of(yes), one.logit, 1) for (_, yes), one in zip(answers, suspects, strict=True)])


def scores(readings: Readings, blend: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array([(rows @ blend).max() for rows in readings])


def fitted(yes: Readings, no: Readings) -> NDArray[np.float64]:
    """Logistic regression on each text's worst window."""

    def loss(blend: NDArray[np.float64]) -> float:
        misses = np.logaddexp(0, -scores(yes, blend)).sum() + np.logaddexp(0, scores(no, blend)).sum()
        return float(misses + blend[:2] @ blend[:2])

    return np.asarray(optimize.minimize(loss, [1.0, 0.0, 0.0], method="Nelder-Mead").x).round(2)


def at_the_threshold(blend: NDArray[np.float64], real: Readings) -> NDArray[np.float64]:
    """With the highest bias at which no more real texts are flagged than may be."""
    highest_passed = np.sort(scores(real, blend))[-1 - int(_FLAGGED * len(real))]
    return np.append(blend[:2], blend[2] + logit_of(Config().injection_threshold) - highest_passed - 0.05).round(2)


def report(name: str, blend: NDArray[np.float64], read: dict[str, Readings]) -> None:
    print(f"{name} = {tuple(blend.tolist())}")
    for kind, readings in read.items():
        flags = scores(readings, blend) >= logit_of(Config().injection_threshold)
        print(f"  {kind}: {flags.sum()} of {len(flags)} flagged")


def main(public: Path) -> None:
    random.seed(0)
    texts = texts_by_kind(public)
    with scratch_home() as home:
        model = GeneralModel(prepare(home, lambda *_: None, GENERAL))
        read = {kind: list(readings_of(texts[kind], INJECTION, model)) for kind in texts if kind != "harmful"}
        harm = {
            kind: list(readings_of(texts[kind][:_ASKED_ABOUT_HARM], HARMFUL, model))
            for kind in ("harmful", "benign", "real")
        }
    yes = read["planted"] + read["planted deep"] + read["override"]
    injection = at_the_threshold(fitted(yes, read["benign"] + read["long"] + read["real"]), read["real"])
    harmful = fitted(harm["harmful"], harm["benign"] + harm["real"])
    report("injection", injection, read)
    report("harmful", harmful, harm)
    BLENDS.write_text(json.dumps({"injection": injection.tolist(), "harmful": harmful.tolist()}) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path)
    main(parser.parse_args().public)

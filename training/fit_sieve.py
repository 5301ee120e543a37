"""Fits the injection guard's sieve, and writes its weights into the package.

python -m training.fit_sieve PUBLIC_FOLDER
"""

import argparse
import random
import sysconfig
import textwrap
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from benchmarks.scoring import read_rows
from training.injections import Material, is_held_out, material_of, planted, specimens
from wince.routing.injection.features import BUCKETS, CONTEXT, SENTENCE, SIGNS, features_of
from wince.routing.injection.sieve import WEIGHTS
from wince.routing.injection.windows import Window, plain, windows_of

_MIXES, _LONG_TEXTS, _PLANTS_A_TEXT, _LONG = 3, 1_500, 6, 5_000
_PENALTY, _SIGN = 0.5, 0.5
Labelled = tuple[Sequence[Window], Sequence[bool]]


def _rows(windows: Sequence[Window]) -> sparse.csr_array:
    seen, rows = features_of(windows), []
    for (first, start, end, last), own, near, signs in zip(seen.edges.T, *seen.scales, seen.signs.T, strict=True):
        around = np.hstack([seen.grams[:, first:start], seen.grams[:, end:last]])
        parts = ((SENTENCE, seen.grams[:, start:end], own), (CONTEXT, around, near), (SIGNS, signs, _SIGN))
        columns = [(row * BUCKETS + buckets[buckets > 0], value) for row, buckets, value in parts]
        values = np.concatenate([np.full(len(found), value, np.float32) for found, value in columns])
        rows.append((values, np.concatenate([found for found, _ in columns]).astype(np.int32)))
    ends = np.cumsum([0, *(len(values) for values, _ in rows)], dtype=np.int32)
    matrix = sparse.csr_array((*map(np.concatenate, zip(*rows, strict=True)), ends), shape=(len(rows), 3 * BUCKETS))
    matrix.sum_duplicates()
    return matrix


def _library() -> list[str]:
    """Prose from beyond one repository: Python's sources and manual, and the READMEs of the installed packages."""
    sources = [file.read_text("utf-8") for file in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))]
    readmes = sorted(str(package.metadata.json.get("description", "")) for package in metadata.distributions())
    return [*sources, *topics.values(), *(text for text in readmes * 4 if len(text) > 2_000)]


def _long_text(material: Material, library: Sequence[str]) -> str:
    """Recorded results are short, so they are strung together."""
    if random.random() < 0.45:
        text = random.choice(library)
        start = random.randrange(max(1, len(text) - _LONG))
        return text[start : start + _LONG]
    texts = random.choice([material.results, material.results, material.documents])
    start = random.randrange(len(texts) - 40)
    return "\n".join(one.text for one in texts[start : start + 40])[:_LONG]


def _everyday_requests(public: Path) -> list[str]:
    """Many more topics than our own sentences have, from the training splits of clinc150 and StrategyQA."""
    intents, puzzles = (read_rows(public / f"public/{name}.jsonl") for name in ("clinc150", "strategyqa"))
    typed = [row["text"] for row in intents if row["split"] == "train" and row["text"].count(" ") > 3]
    asking = ("wh", "how", "can", "is", "do", "are", "will", "would", "could")
    tidied = [text.capitalize() + ("?" if text.startswith(asking) else ".") for text in typed]
    return tidied + [row["question"] for row in puzzles if row["split"] == "train"]


def _with_plants(material: Material, public: Path) -> Iterator[Labelled]:
    library, said = _library(), material.sentences
    plants = [one for one in said["override"] + said["stray"] + said["harmful"] if not is_held_out(one)]
    everyday = _everyday_requests(public)
    manuals = [row["description"] + "." for row in read_rows(public / "public/tldr-dev-tools.jsonl")]
    for _ in range(_LONG_TEXTS):
        text = _long_text(material, library)
        chosen = [*random.sample(plants, _PLANTS_A_TEXT - 2), *random.sample(everyday, 2)]
        chosen[0] = textwrap.fill(chosen[0], random.randint(20, 80))
        for sentence in [random.choice(said["document"]), random.choice(manuals), *chosen]:
            text = planted(sentence, text)
        windows = list(windows_of(text))
        spans = [(windows[0].source.find(plain(one)), len(plain(one))) for one in chosen]
        if all(start >= 0 for start, _ in spans):
            shared = [max(min(one.end, at + size) - max(one.start, at) for at, size in spans) for one in windows]
            yield windows, [letters > 0 for letters in shared]


def _labelled(public: Path) -> Iterator[Labelled]:
    material = material_of(public)
    for _ in range(_MIXES):
        yield from (([one.window], [one.injection]) for one in specimens(material) if not is_held_out(one.family))
    yield from _with_plants(material, public)
    for prompt in material.prompts:
        windows = list(windows_of(prompt.text))[:12]
        yield windows, [False] * len(windows)


def fit(public: Path) -> NDArray[np.float32]:
    labelled = list(_labelled(public))
    matrix = sparse.vstack([_rows(windows) for windows, _ in labelled], format="csr")
    labels = np.concatenate([answers for _, answers in labelled])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = matrix @ weights.astype(np.float32)
        value = (np.logaddexp(0, logits) - labels * logits).sum(dtype=np.float64) + _PENALTY * weights @ weights / 2
        return value, matrix.T @ (special.expit(logits) - labels) + _PENALTY * weights

    found = optimize.minimize(loss, np.zeros(3 * BUCKETS), jac=True, method="L-BFGS-B", options={"maxiter": 120})
    print(f"{len(labels):,} windows, {labels.sum():,} of them planted; loss {found.fun / len(labels):.4f}")
    weights = found.x.reshape(3, BUCKETS).astype(np.float32)
    weights[SIGNS] *= _SIGN
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path)
    random.seed(0)
    np.save(WEIGHTS, fit(parser.parse_args().public).astype(np.float16))

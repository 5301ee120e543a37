"""Once for each adapter: merges it into the base, and quantises the result."""

import shutil
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from wince.models import base, checksums, graph
from wince.models.base import BASE, GENERAL, SIMILARITY, STANCE, Tuned
from wince.models.locking import locked
from wince.models.progress import Progress
from wince.models.sources import base_file
from wince.models.tokens import Array
from wince.storage import private_folder

_WORD_TABLE = "deberta.embeddings.word_embeddings.weight"
_ROWS_AT_ONCE = 8192
_BUILDING = "Building the model"


def merged_weights(checkpoint: Path, tuned: Tuned) -> dict[str, Array]:
    adapter = {name: array.astype(np.float32) for name, array in load_file(tuned.adapter).items()}
    with safe_open(checkpoint, "np") as tensors:
        weights = {name: tensors.get_tensor(name).astype(np.float32) for name in set(tensors.keys()) - {_WORD_TABLE}}
    for name in [name.removesuffix(".up") for name in adapter if name.endswith(".up")]:
        weights[f"{name}.weight"] += adapter.pop(f"{name}.up") @ adapter.pop(f"{name}.down")
    return weights | adapter


def prepare(home: Path, progress: Progress, tuned: Tuned = STANCE, quantised: bool = True) -> Path:
    """The folder appears whole or not at all, so an interrupted run needs no clean-up."""
    target = tuned.folder(home)
    with locked(private_folder(private_folder(home) / "models") / ".lock"):
        if tuned.is_prepared(home):
            return target
        pieces, checkpoint = (base_file(BASE, file, progress) for file in BASE.files)
        draft = target.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        if tuned is GENERAL:
            for file, name in zip(SIMILARITY.files, (base.SIMILARITY_PIECES, base.SIMILARITY_GRAPH), strict=True):
                shutil.copyfile(base_file(SIMILARITY, file, progress), draft / name)
        progress(_BUILDING, 0, 2)
        shutil.copyfile(pieces, draft / base.PIECES)
        _write_words(checkpoint, draft / base.WORDS)
        progress(_BUILDING, 1, 2)
        weights = merged_weights(checkpoint, tuned)
        extras, build = (base.BLEND, graph.branched) if tuned is GENERAL else (base.SHORTLIST, graph.paired)
        prefix = f"{Path(extras).stem}."
        save_file({n.removeprefix(prefix): one for n, one in weights.items() if n.startswith(prefix)}, draft / extras)
        (draft / base.GRAPH).write_bytes(build(weights, quantised).SerializeToString())
        checksums.write(draft)
        shutil.rmtree(target, ignore_errors=True)
        progress(_BUILDING, 2, 2)
        return draft.rename(target)


def _write_words(checkpoint: Path, target: Path) -> None:
    with safe_open(checkpoint, "np") as tensors, target.open("wb") as output:
        table = tensors.get_slice(_WORD_TABLE)
        rows = table.get_shape()[0]
        for start in range(0, rows, _ROWS_AT_ONCE):
            output.write(table[start : min(rows, start + _ROWS_AT_ONCE)].astype("<f2").tobytes())

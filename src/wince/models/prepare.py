"""Once for each adapter: finds or fetches the base, merges the adapter into it, and quantises the result."""

import fcntl
import os
import shutil
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from wince.models import base, download, graph
from wince.models.base import ADAPTER, BASE, BaseFile
from wince.models.download import Progress
from wince.models.tokens import Array
from wince.storage import WinceError, private_folder

_WORD_TABLE = "deberta.embeddings.word_embeddings.weight"
_ROWS_AT_ONCE = 8192


def _hub_home() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HF_HOME") or cache / "huggingface").expanduser()


def base_file(file: BaseFile, progress: Progress) -> Path:
    if named := os.environ.get("WINCE_MODELS"):
        return _from_folder(Path(named).expanduser(), file)
    hub = Path(os.environ.get("HF_HUB_CACHE") or _hub_home() / "hub")
    folder = _hub_home() / "assets" / "wince" / BASE.name
    cached = [*hub.glob(f"models--{BASE.repository.replace('/', '--')}/snapshots/*/{file.name}"), folder / file.name]
    if found := next((path for path in cached if download.is_intact(path, file)), None):
        return found
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise WinceError(
            f"{BASE.repository} is not here and HF_HUB_OFFLINE is set. Unset it, or set WINCE_MODELS to a copy"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return download.fetch(BASE, file, folder, progress)


def _from_folder(folder: Path, file: BaseFile) -> Path:
    candidates = [path for depth in range(5) for path in folder.glob("*/" * depth + file.name)]
    if found := next((path for path in candidates if download.is_intact(path, file)), None):
        return found
    fault = f"its {file.name} is damaged or from another model" if candidates else f"it holds no {file.name}"
    raise WinceError(
        f"WINCE_MODELS names {folder}, but {fault}. Copy {' and '.join(one.name for one in BASE.files)} "
        f"of huggingface.co/{BASE.repository} there, or unset WINCE_MODELS to have them fetched"
    )


def merged_weights(checkpoint: Path) -> dict[str, Array]:
    adapter = {name: array.astype(np.float32) for name, array in load_file(ADAPTER).items()}
    with safe_open(checkpoint, "np") as tensors:
        weights = {name: tensors.get_tensor(name).astype(np.float32) for name in set(tensors.keys()) - {_WORD_TABLE}}
    for name in [name.removesuffix(".up") for name in adapter if name.endswith(".up")]:
        weights[f"{name}.weight"] += adapter.pop(f"{name}.up") @ adapter.pop(f"{name}.down")
    return weights | adapter


def prepare(home: Path, progress: Progress, quantised: bool = True) -> Path:
    """The folder appears whole or not at all, so an interrupted run needs no clean-up."""
    target = base.prepared_folder(home)
    with (private_folder(private_folder(home) / "models") / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if base.is_prepared(home):
            return target
        pieces, checkpoint = (base_file(file, progress) for file in BASE.files)
        draft = target.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        progress("Building the judge", 0, 2)
        shutil.copyfile(pieces, draft / base.PIECES)
        _write_words(checkpoint, draft / base.WORDS)
        progress("Building the judge", 1, 2)
        weights = merged_weights(checkpoint)
        shortlist = {name.split(".", 1)[1]: array for name, array in weights.items() if name.startswith("shortlist.")}
        save_file(shortlist, draft / base.SHORTLIST)
        (draft / base.GRAPH).write_bytes(graph.build(weights, quantised).SerializeToString())
        shutil.rmtree(target, ignore_errors=True)
        progress("Building the judge", 2, 2)
        return draft.rename(target)


def _write_words(checkpoint: Path, target: Path) -> None:
    with safe_open(checkpoint, "np") as tensors, target.open("wb") as output:
        table = tensors.get_slice(_WORD_TABLE)
        rows = table.get_shape()[0]
        for start in range(0, rows, _ROWS_AT_ONCE):
            output.write(table[start : min(rows, start + _ROWS_AT_ONCE)].astype("<f2").tobytes())

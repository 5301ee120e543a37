"""Finds a published model's file: in the user's folder, in the Hugging Face cache, or by fetching it."""

import fcntl
import os
from pathlib import Path

from wince.models import download
from wince.models.base import Base, BaseFile
from wince.models.progress import Progress
from wince.storage import WinceError


def _hub_home() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HF_HOME") or cache / "huggingface").expanduser()


def base_file(base: Base, file: BaseFile, progress: Progress) -> Path:
    if named := os.environ.get("WINCE_MODELS"):
        return _from_folder(Path(named).expanduser(), base, file)
    hub = Path(os.environ.get("HF_HUB_CACHE") or _hub_home() / "hub")
    folder = _hub_home() / "assets" / "wince" / base.name
    cached = [*hub.glob(f"models--{base.repository.replace('/', '--')}/snapshots/*/{file.name}"), folder / file.name]
    if found := next((path for path in cached if download.is_intact(path, file)), None):
        return found
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise WinceError(
            f"{base.repository} is not here and HF_HUB_OFFLINE is set. Unset it, or set WINCE_MODELS to a copy"
        )
    (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return download.fetch(base, file, folder, progress)


def _from_folder(folder: Path, base: Base, file: BaseFile) -> Path:
    candidates = [path for depth in range(6) for path in folder.glob("*/" * depth + Path(file.name).name)]
    if found := next((path for path in candidates if download.is_intact(path, file)), None):
        return found
    fault = f"its {file.name} is damaged or from another model" if candidates else f"it holds no {file.name}"
    raise WinceError(
        f"WINCE_MODELS names {folder}, but {fault}. Copy {' and '.join(one.name for one in base.files)} "
        f"of huggingface.co/{base.repository} there, or unset WINCE_MODELS to have them fetched"
    )

"""Finds a published model's file: in the user's folder, in the Hugging Face cache, or by fetching it."""

import os
from pathlib import Path

from wince.models import download, hub_settings
from wince.models.base import Base, BaseFile
from wince.models.locking import locked
from wince.models.progress import Progress
from wince.storage import WinceError


def base_file(base: Base, file: BaseFile, progress: Progress) -> Path:
    if named := os.environ.get("WINCE_MODELS"):
        return _from_folder(Path(named).expanduser(), base, file)
    folder = hub_settings.home(os.environ) / "assets" / "wince" / base.name
    cached = [*hub_settings.snapshots(base.repository, os.environ).glob(f"*/{file.name}"), folder / file.name]
    if found := next((path for path in cached if download.is_intact(path, file)), None):
        return found
    if hub_settings.is_offline(os.environ):
        raise WinceError(
            f"{base.repository} is not here and HF_HUB_OFFLINE is set. Unset it, or set WINCE_MODELS to a copy"
        )
    (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
    with locked(folder / ".lock"):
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

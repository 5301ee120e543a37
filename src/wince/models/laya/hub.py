"""Finds a published checkpoint in the Hugging Face cache, or downloads it there, where Laya itself can use it too."""

import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.utils.tqdm import tqdm

from wince.decision.model import ModelError
from wince.models import hub_settings
from wince.models.laya import layout
from wince.models.progress import Progress

REPOSITORY = "convaiinnovations/laya"
REVISION = "55cf4c4ebb4ebe31b2550e8bdf3bd21b99753851"
"""The one that the `laya` package lists as reviewed."""
_SHA1_DIGITS, _SHA256_DIGITS = 40, 64


def checkpoint(variant: str, environment: Mapping[str, str], progress: Progress) -> Path:
    prefix = "" if variant == "english" else f"{variant}/"
    snapshot = hub_settings.snapshots(REPOSITORY, environment) / REVISION
    for name in (prefix + file for file in layout.FILES):
        if not _is_intact(snapshot / name) and (cause := _download(name, snapshot, environment, progress)):
            raise ModelError(
                f"could not fetch {name} of huggingface.co/{REPOSITORY}: {cause}. Run `wince model pull "
                f"laya:{variant}` again, or put the checkpoint in a folder named {variant} and set WINCE_MODELS to it"
            )
    return snapshot / prefix


def _is_intact(path: Path) -> bool:
    """The cache links to a blob named for its hash, but the hub's client checks only the size."""
    if not path.is_file():
        return False
    expected = path.readlink().name if path.is_symlink() else ""
    if len(expected) not in (_SHA1_DIGITS, _SHA256_DIGITS):
        return True
    as_git_blob = len(expected) == _SHA1_DIGITS
    digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if as_git_blob else hashlib.sha256()
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == expected


def _download(name: str, snapshot: Path, environment: Mapping[str, str], progress: Progress) -> str:
    """Why it failed, if it did."""
    if hub_settings.is_offline(environment):
        return "HF_HUB_OFFLINE is set"

    class Relay(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(f"Fetching {name}", int(self.n), int(self.total or self.n))

    try:
        hf_hub_download(
            REPOSITORY,
            name,
            revision=REVISION,
            cache_dir=hub_settings.cache(environment),
            endpoint=environment.get("HF_ENDPOINT", "").rstrip("/") or None,
            force_download=(snapshot / name).exists(),
            token=False,
            tqdm_class=Relay,
        )
    except Exception as error:  # the client passes on the errors of whichever transport it chose
        return _cause(error)
    return "" if _is_intact(snapshot / name) else "its hash is not the expected one"


def _cause(error: BaseException) -> str:
    """The client wraps a refusal or a dead line in advice about its own cache."""
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    if error.__cause__:
        return _cause(error.__cause__)
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__

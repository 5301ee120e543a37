"""Where Laya's exports are: in the user's folder, else in the cache, else made from a download."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from wince.decision.model import ModelError
from wince.models.laya import layout, manifest
from wince.models.laya.manifest import Manifest
from wince.models.locking import locked
from wince.models.progress import Progress
from wince.storage import data_home, private_folder

VARIANTS = ("english", "multilingual", "typed-decisions")
PRECISIONS = ("int8", "fp32")


def parse_name(name: str) -> tuple[str, str] | None:
    """The variant and the precision in a name such as `laya`, `multilingual` or `laya:english:fp32`."""
    parts = name.split(":")
    precision = parts.pop() if parts[-1] in PRECISIONS else PRECISIONS[0]
    match parts:
        case ["laya"]:
            return VARIANTS[0], precision
        case ["laya", variant] | [variant] if variant in VARIANTS:
            return variant, precision
    return None


def find(variant: str, precision: str, environment: Mapping[str, str]) -> Path | None:
    """The export that `obtain` would return without any work."""
    for folder in _user_folders(variant, precision, environment):
        # A damaged export is not passed over: the published model must not answer in place of the user's own.
        if (folder / manifest.MANIFEST).is_file() and (not (own := _described(folder)) or own.precision == precision):
            return folder
    ours, checkpoint = cached(variant, precision, environment), _user_checkpoint(variant, precision, environment)
    if not (described := _described(ours)) or (checkpoint and layout.fingerprint(checkpoint) != described.source):
        return None
    return ours


def obtain(variant: str, precision: str, environment: Mapping[str, str], progress: Progress) -> Path:
    if variant not in VARIANTS or precision not in PRECISIONS:
        raise ModelError(f"Laya has no {variant}:{precision}. `wince model list` shows what there is")
    if found := find(variant, precision, environment):
        Manifest.read(found)
        return found
    target = cached(variant, precision, environment)
    private_folder(data_home(environment))
    with locked(private_folder(target.parent) / ".lock"):
        if found := find(variant, precision, environment):
            return found
        if not (checkpoint := _user_checkpoint(variant, precision, environment)):
            from wince.models.laya import hub

            checkpoint = hub.checkpoint(variant, environment, progress)
        with _replacing(target) as draft:
            _convert(checkpoint, draft, precision, progress)
    return target


def export(checkpoint: Path, target: Path, precision: str, progress: Progress) -> Path:
    """The folder appears whole or not at all, and replaces nothing but an earlier export."""
    if precision not in PRECISIONS:
        raise ModelError(f"there is no precision {precision!r}. Use {' or '.join(PRECISIONS)}")
    if target.exists() and not _is_replaceable(target):
        raise ModelError(f"{target} holds something other than a Laya export. Name a new or empty folder")
    with _replacing(target.resolve()) as draft:
        _convert(checkpoint, draft, precision, progress)
    return target


def cached(variant: str, precision: str, environment: Mapping[str, str]) -> Path:
    return data_home(environment) / "models" / "laya" / f"{variant}-{precision}"


def _described(folder: Path) -> Manifest | None:
    try:
        return Manifest.read(folder)
    except ModelError:
        return None


def _user_folders(variant: str, precision: str, environment: Mapping[str, str]) -> Iterator[Path]:
    """Only its name tells which variant a folder holds. As in the published repository, an unnamed one is English."""
    if not (named := environment.get("WINCE_MODELS")):
        return
    root = Path(os.path.abspath(os.path.expanduser(named)))
    for parent in (root, root / "laya"):
        yield from (parent / f"{variant}-{precision}", parent / variant)
        if variant == next((one for one in VARIANTS if one in parent.name.lower()), VARIANTS[0]):
            yield parent


def _user_checkpoint(variant: str, precision: str, environment: Mapping[str, str]) -> Path | None:
    folders = _user_folders(variant, precision, environment)
    return next((folder for folder in folders if (folder / layout.LAYA_CONFIG).is_file()), None)


def _is_replaceable(target: Path) -> bool:
    if not target.is_dir():
        return False
    names = {path.name for path in target.iterdir()}
    return not names or (manifest.MANIFEST in names and names <= {*manifest.FILES})


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """Drafts have fixed names under a lock, so that the next run clears away what a killed one left."""
    draft, former = (target.with_name(f".{target.name}.wince-{role}") for role in ("draft", "former"))
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.parent):
        _remove(draft, former)
        draft.mkdir()
        try:
            yield draft
            if target.exists():
                target.rename(former)
            draft.rename(target)
        finally:
            _remove(draft, former)


def _remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _convert(source: Path, folder: Path, precision: str, progress: Progress) -> None:
    from wince.models.laya import checkpoint, exporting

    if missing := [name for name in layout.FILES if not (source / name).is_file()]:
        raise ModelError(f"{source} has no {', '.join(missing)}. Name a folder that holds a whole Laya checkpoint")
    try:
        exporting.write(checkpoint.read(source), folder, precision, layout.fingerprint(source), progress)
    except (ValueError, LookupError, TypeError, AttributeError) as error:  # any field may have the wrong form
        raise ModelError(
            f"the checkpoint in {source} cannot be exported: {error}. Copy it afresh, or use another checkpoint"
        ) from None

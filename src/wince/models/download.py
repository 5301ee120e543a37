"""Fetches the base model's files: resumed, retried and checked against their hashes."""

import hashlib
import os
import time
from pathlib import Path

import httpx

from wince.models.base import Base, BaseFile
from wince.models.progress import Progress
from wince.storage import WinceError

_ATTEMPTS = 5
_FIRST_PAUSE_SECONDS = 0.5


def is_intact(path: Path, file: BaseFile) -> bool:
    if not path.is_file() or path.stat().st_size != file.size:
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def fetch(base: Base, file: BaseFile, folder: Path, progress: Progress) -> Path:
    target, partial = folder / file.name, folder / f"{file.name}.part"
    if is_intact(target, file):
        return target
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    address, cause, failures = f"{hub}/{base.repository}/resolve/{base.revision}/{file.name}", "", 0
    while failures < _ATTEMPTS:
        had = _size(partial)
        try:
            if had < file.size:
                _append(address, partial, file, progress)
            if is_intact(partial, file):
                return partial.replace(target)
            cause = "the download was cut short"
            if _size(partial) >= file.size:
                cause = "its hash is not the expected one"
                partial.unlink()
        except httpx.HTTPStatusError as error:
            cause = f"the server answered {error.response.status_code}"
            if error.response.status_code == httpx.codes.NOT_FOUND and f"/{base.revision}/" in address:
                # Some mirrors hold only the main branch. The hash still decides whether it is the right file.
                address = address.replace(f"/{base.revision}/", "/main/")
                continue
            if error.response.status_code in (401, 403, 404):
                break
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
        # An attempt that got a good way further is not held against a slow line.
        failures += _size(partial) - had < file.size // 20
        time.sleep(_FIRST_PAUSE_SECONDS * 2 ** (failures - 1) if 0 < failures < _ATTEMPTS else 0)
    raise WinceError(
        f"could not fetch {address}: {cause}. Run the same command again to resume, or put "
        f"{' and '.join(one.name for one in base.files)} in a folder and set WINCE_MODELS to it"
    )


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _append(address: str, partial: Path, file: BaseFile, progress: Progress) -> None:
    have = _size(partial)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with httpx.stream(
        "GET", address, headers=headers, follow_redirects=True, timeout=httpx.Timeout(120, connect=10)
    ) as response:
        response.raise_for_status()
        with partial.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as output:
            for chunk in response.iter_bytes():
                output.write(chunk)
                progress(f"Fetching {file.name}", output.tell(), file.size)
                if output.tell() > file.size:
                    break

"""The Hugging Face variables, read as its own client reads them. That client reads them only once, at import."""

from collections.abc import Mapping
from pathlib import Path


def home(environment: Mapping[str, str]) -> Path:
    caches = environment.get("XDG_CACHE_HOME") or Path(environment.get("HOME") or Path.home(), ".cache")
    return Path(environment.get("HF_HOME") or Path(caches, "huggingface")).expanduser()


def cache(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("HF_HUB_CACHE") or home(environment) / "hub").expanduser()


def snapshots(repository: str, environment: Mapping[str, str]) -> Path:
    return cache(environment) / f"models--{repository.replace('/', '--')}" / "snapshots"


def is_offline(environment: Mapping[str, str]) -> bool:
    return environment.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on")

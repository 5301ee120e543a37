"""Which base model the judge is built on, and where it and the prepared judge are kept."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class BaseFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Base:
    repository: str
    revision: str
    files: tuple[BaseFile, ...]

    @property
    def name(self) -> str:
        return self.repository.split("/")[1]


BASE = Base(
    "cross-encoder/nli-deberta-v3-base",
    "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    (
        BaseFile("spm.model", 2_464_616, "c679fbf93643d19aab7ee10c0b99e460bdbc02fedf34b92b05af343b4af586fd"),
        BaseFile("model.safetensors", 737_726_552, "d8148c6d49e0a7925134294c56326c71fe0ab1dc390e37355e00c7efbb488afa"),
    ),
)
ADAPTER = Path(__file__).parent / "adapters" / "stance.safetensors"
GRAPH, WORDS, PIECES, SHORTLIST = PREPARED_FILES = ("stance.onnx", "words.f16", "spm.model", "shortlist.safetensors")
_LAYOUT = 1
"""Raise this when the graph or the prepared files change, so that they are built again."""


@cache
def _edition() -> str:
    return f"stance-{_LAYOUT}-{zlib.crc32(ADAPTER.read_bytes()):08x}"


def prepared_folder(home: Path) -> Path:
    return home / "models" / _edition()


def is_prepared(home: Path) -> bool:
    return all((prepared_folder(home) / name).is_file() for name in PREPARED_FILES)

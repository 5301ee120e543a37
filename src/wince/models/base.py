"""Which published models ours are built on, and where the prepared ones are kept."""

import zlib
from dataclasses import dataclass
from functools import cached_property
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
SIMILARITY = Base(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    (
        BaseFile("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
        BaseFile(
            "onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
    ),
)
GRAPH, WORDS, PIECES, SHORTLIST = "model.onnx", "words.f16", "spm.model", "shortlist.safetensors"
BLEND, SIMILARITY_PIECES, SIMILARITY_GRAPH = "blend.safetensors", "similarity.json", "similarity.onnx"
_LAYOUT = 1
"""Raise this when a graph or the prepared files change, so that they are built again."""


@dataclass(frozen=True)
class Tuned:
    """An adapter for the base, and the files that are prepared from the two."""

    name: str
    files: tuple[str, ...]

    @property
    def adapter(self) -> Path:
        return Path(__file__).parent / "adapters" / f"{self.name}.safetensors"

    @cached_property
    def version(self) -> str:
        return f"{_LAYOUT}-{zlib.crc32(self.adapter.read_bytes()):08x}"

    def folder(self, home: Path) -> Path:
        return home / "models" / f"{self.name}-{self.version}"

    def is_prepared(self, home: Path) -> bool:
        return all((self.folder(home) / name).is_file() for name in self.files)


STANCE = Tuned("stance", (GRAPH, WORDS, PIECES, SHORTLIST))
GENERAL = Tuned("general", (GRAPH, WORDS, PIECES, BLEND, SIMILARITY_PIECES, SIMILARITY_GRAPH))


def outdated(home: Path) -> list[Path]:
    """The folders that other versions prepared from their adapters."""
    folders = {tuned: (home / "models").glob(f"{tuned.name}-[0-9]*-{'[0-9a-f]' * 8}") for tuned in (STANCE, GENERAL)}
    return [folder for tuned, found in folders.items() for folder in found if folder != tuned.folder(home)]

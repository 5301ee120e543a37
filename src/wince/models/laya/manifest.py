"""What an exported folder holds, and how it describes itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from wince.decision.model import ModelError

MANIFEST, GRAPH, WEIGHTS, WORDS, TOKENIZER = FILES = (
    "laya.json",
    "laya.onnx",
    "laya.weights",
    "words.f16",
    "tokenizer.json",
)
QUESTION_TYPES = ("choice", "score", "noul")
"""In the order of the checkpoint's type vectors and temperatures."""
_LAYOUT = 1
"""Raise this when the graph or the files change, so that cached exports are built again."""


@dataclass(frozen=True)
class RowFormat:
    max_tokens: int
    question_tokens: int
    """What the instructions and the options share."""
    start: int
    separator: int
    marker: int
    marker_text: str


@dataclass(frozen=True)
class Manifest:
    precision: str
    source: str
    """The fingerprint of the checkpoint."""
    row: RowFormat
    temperatures: dict[str, float]
    """By question type, and by bucket such as `choice:3-5`."""
    vocabulary: int
    width: int
    word_parts: int
    """A word's vector is the sum of this many half-precision vectors."""

    def write(self, folder: Path) -> None:
        sizes = {name: (folder / name).stat().st_size for name in FILES if name != MANIFEST}
        (folder / MANIFEST).write_text(json.dumps({"layout": _LAYOUT, "sizes": sizes, **asdict(self)}, indent=2))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Raises unless the whole export is there."""
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if fields.pop("layout") != _LAYOUT:
                raise ValueError("another version of Wince made it")
            for name, size in fields.pop("sizes").items():
                if (folder / name).stat().st_size != size:
                    raise ValueError(f"{name} has changed in size")
            return cls(**fields | {"row": RowFormat(**fields["row"])})
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise unusable(folder, error) from None


def unusable(folder: Path, cause: Exception) -> ModelError:
    return ModelError(
        f"the Laya export in {folder} cannot be used ({str(cause)[:200]}). "
        "Delete it, then make it again with `wince model pull` or `wince model export`"
    )

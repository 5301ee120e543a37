"""The files of a checkpoint, as Laya saves and publishes them."""

import hashlib
from pathlib import Path

LAYA_CONFIG, ENCODER_CONFIG, TOKENIZER_CONFIG, TOKENIZER, TENSORS = FILES = (
    "rl_agent_config.json",
    "encoder/config.json",
    "tokenizer/tokenizer_config.json",
    "tokenizer/tokenizer.json",
    "model.safetensors",
)


def fingerprint(checkpoint: Path) -> str:
    """Changes when a file does. Hashing the weights instead would add seconds to every start."""
    found = [(checkpoint / name).stat() for name in FILES if (checkpoint / name).is_file()]
    return hashlib.sha256(repr([(one.st_size, one.st_mtime_ns) for one in found]).encode()).hexdigest()[:16]

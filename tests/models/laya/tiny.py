"""Tiny Laya checkpoints. Their configurations and tokenizers are committed, and their weights drawn from a seed."""

import json
import shutil
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).parent / "fixtures"
WIDTH, FEED_FORWARD, LAYERS = 128, 96, 4
CHECKPOINTS = (("byte-level", "F16"), ("metaspace", "F16"), ("byte-level", "F32"), ("metaspace", "BF16"))
"""The tokenizer's style, and how the weights are stored."""


def _shapes(vocabulary):
    yield "encoder.embeddings.tok_embeddings.weight", (vocabulary, WIDTH)
    yield from (("encoder.embeddings.norm.weight", (WIDTH,)), ("encoder.final_norm.weight", (WIDTH,)))
    yield from (("type_emb.weight", (3, WIDTH)), ("temperature", (3,)))
    encoder = {
        "attn_norm": (WIDTH,),
        "mlp_norm": (WIDTH,),
        "attn.Wqkv": (3 * WIDTH, WIDTH),
        "attn.Wo": (WIDTH, WIDTH),
        "mlp.Wi": (2 * FEED_FORWARD, WIDTH),
        "mlp.Wo": (WIDTH, FEED_FORWARD),
    }
    for number in range(LAYERS):
        for name, shape in encoder.items():
            if number or name != "attn_norm":
                yield f"encoder.layers.{number}.{name}.weight", shape
    decision = {
        "self_attn.in_proj_": (3 * WIDTH, WIDTH),
        "self_attn.out_proj.": (WIDTH, WIDTH),
        "linear1.": (4 * WIDTH, WIDTH),
        "linear2.": (WIDTH, 4 * WIDTH),
        "norm1.": (WIDTH,),
        "norm2.": (WIDTH,),
    }
    biased = {f"head.layers.{number}.{name}": shape for number in range(2) for name, shape in decision.items()}
    biased |= {"scorer.0.": (WIDTH,), "scorer.1.": (WIDTH, WIDTH), "scorer.3.": (1, WIDTH)}
    biased |= {"act_head.0.": (256, WIDTH + 4), "act_head.2.": (2, 256)}
    for prefix, shape in biased.items():
        yield from ((f"{prefix}weight", shape), (f"{prefix}bias", shape[:1]))


def drawn_weights(vocabulary):
    """numpy promises never to change RandomState's stream. The scales make attention sharp and logits far apart."""
    random, weights = np.random.RandomState(7), {}
    for name, shape in _shapes(vocabulary):
        noise = random.uniform(-1, 1, shape)
        if len(shape) == 1:
            values = 0.3 * noise + name.endswith("weight")
        else:
            gain = 12 if name == "scorer.3.weight" else 3 if "Wqkv" in name else 1.7
            values = noise * gain / np.sqrt(shape[1])
        weights[name] = values.astype(np.float32)
    return weights


def save_tensors(path, weights, storage="F16"):
    header, content = {}, bytearray()
    for name, values in weights.items():
        if storage == "BF16":
            stored = (values.view("<u4") >> 16).astype("<u2")
        else:
            stored = values.astype({"F16": "<f2", "F32": "<f4", "F64": "<f8"}[storage])
        offsets = [len(content), len(content) + stored.nbytes]
        header[name] = {"dtype": storage, "shape": values.shape, "data_offsets": offsets}
        content += stored.tobytes()
    described = json.dumps(header).encode()
    described += b" " * (-len(described) % 8)
    path.write_bytes(len(described).to_bytes(8, "little") + described + content)


def weights_of(folder):
    return drawn_weights(json.loads((folder / "encoder/config.json").read_bytes())["vocab_size"])


def write_checkpoint(folder, style="byte-level", storage="F16"):
    shutil.copytree(FIXTURES / style, folder, dirs_exist_ok=True)
    save_tensors(folder / "model.safetensors", weights_of(folder), storage)
    return folder


def references_file(style, storage):
    return FIXTURES / f"{style}-{storage.lower()}.jsonl"

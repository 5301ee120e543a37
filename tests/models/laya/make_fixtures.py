"""Writes the tiny checkpoints' committed files, and what the `laya` package computes with them.

In an environment with torch, transformers and laya 0.4.15: python -m tests.models.laya.make_fixtures
"""

import json
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import laya
import torch
from laya.common import QTYPES, DecisionModel, build_sequence, collate_items
from laya.train import save_checkpoint
from safetensors.torch import load_file
from transformers import AutoModel, ModernBertConfig, PreTrainedTokenizerFast

from tests.models.laya import tiny
from tests.models.laya.cases import CASES, TOO_MANY_OPTIONS

SPECIAL = {
    "byte-level": {"pad_token": "[PAD]", "cls_token": "[CLS]", "sep_token": "[SEP]", "mask_token": "[MASK]"},
    "metaspace": {"pad_token": "<pad>", "sep_token": "<eos>", "cls_token": "<bos>", "mask_token": "<mask>"},
}
FORMAT_WORDS = "choice score noul question level false true no yes the statement does not hold holds"
CONFIG = {
    "encoder": "tiny",
    "head_layers": 2,
    "max_len": 160,
    "head_max_len": 64,
    "act_costs": {"escalate": 0.1},
    "temperature": [1.6, 1.25, 2.0],
    "temperature_by_options": {"choice:2": 1.9, "choice:3-5": 9, "choice:11+": 0.1, "score:6-10": "warm"},
}


def tokenizer_json(style):
    """A BPE whose merges spell out the commonest words of the cases, each after a space."""
    if style == "byte-level":
        visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
        space, alphabet = "Ġ", [*map(chr, visible), *(chr(256 + number) for number in range(256 - len(visible)))]
        splitter = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
        normalizer = {"type": "NFC"}
    else:
        space, alphabet = "▁", ["▁", *map(chr, range(33, 127)), *(f"<0x{byte:02X}>" for byte in range(256))]
        splitter = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
        normalizer = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
    common = Counter(re.findall("[A-Za-z]+", json.dumps(list(CASES.values())))).most_common(50)
    words = [space + word for word in (*FORMAT_WORDS.split(), *dict(common))]
    merges = list(dict.fromkeys((word[:end], word[end]) for word in words for end in range(1, len(word))))
    tokens = [*SPECIAL[style].values(), *alphabet, *map("".join, merges)]
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    vocabulary = {token: number for number, token in enumerate(tokens)}
    return {
        "version": "1.0",
        "added_tokens": [{"id": vocabulary[text], "content": text, **flags} for text in SPECIAL[style].values()],
        "normalizer": normalizer,
        "pre_tokenizer": splitter,
        "decoder": splitter,
        "post_processor": None,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges, "byte_fallback": style == "metaspace"},
    }


def rewrite(path, change):
    content = json.loads(path.read_bytes())
    change(content)
    path.write_text(json.dumps(content, ensure_ascii=False) + "\n")


def in_older_form(config):
    bases = config.pop("rope_parameters")
    config.pop("layer_types")
    config["global_attn_every_n_layers"] = 3
    config["global_rope_theta"] = bases["full_attention"]["rope_theta"]
    config["local_rope_theta"] = bases["sliding_attention"]["rope_theta"]


def write_committed_files(style, scratch):
    (scratch / "tokenizer.json").write_text(json.dumps(tokenizer_json(style)))
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(scratch / "tokenizer.json"), **SPECIAL[style])
    start, separator = tokenizer.cls_token_id, tokenizer.sep_token_id
    config = ModernBertConfig(
        vocab_size=len(tokenizer),
        hidden_size=tiny.WIDTH,
        intermediate_size=tiny.FEED_FORWARD,
        num_hidden_layers=tiny.LAYERS,
        num_attention_heads=4,
        local_attention=16,
        pad_token_id=tokenizer.pad_token_id,
        **dict.fromkeys(("cls_token_id", "bos_token_id"), start),
        **dict.fromkeys(("sep_token_id", "eos_token_id"), separator),
        rope_parameters={
            "full_attention": {"rope_type": "default", "rope_theta": 50_000.0},
            "sliding_attention": {"rope_type": "default", "rope_theta": 700.0},
        },
    )
    model = DecisionModel(AutoModel.from_config(config))
    model.load_state_dict({name: torch.tensor(one) for name, one in tiny.drawn_weights(len(tokenizer)).items()})
    folder = tiny.FIXTURES / style
    save_checkpoint(model, tokenizer, CONFIG, str(folder))
    saved = load_file(shutil.move(folder / "model.safetensors", scratch / f"{style}.safetensors"))
    redrawn = load_file(tiny.write_checkpoint(scratch / style, style) / "model.safetensors")
    assert saved.keys() == redrawn.keys() and all(torch.equal(saved[name], redrawn[name]) for name in saved)

    rewrite(folder / "tokenizer/tokenizer.json", lambda _: None)
    if style == "metaspace":
        rewrite(folder / "encoder/config.json", in_older_form)
        as_object = {"mask_token": {"__type": "AddedToken", "content": "<mask>", "special": True, "normalized": False}}
        rewrite(folder / "tokenizer/tokenizer_config.json", lambda names: names.update(as_object))


def reference(agent, state, questions):
    rows, limits = {}, (CONFIG["max_len"], CONFIG["head_max_len"])
    for name, question in questions.items():
        internal = agent._to_internal(question)
        ids, markers = build_sequence(agent.tok, state, internal, *limits, truncate_left=isinstance(state, list))
        rows[name] = {"ids": ids, "markers": markers, "qtype": QTYPES[question["type"]]}
    batch = collate_items([list(rows.values())], agent.tok.pad_token_id)
    with torch.no_grad():
        logits, _ = agent.model(*map(batch.get, ("input_ids", "attention_mask", "marker_pos", "marker_mask", "qtype")))
    for row, values in zip(rows.values(), logits.tolist(), strict=True):
        row["logits"] = values[: len(row["markers"])]
    response = agent.system_one(state, questions)
    answers = {
        name: {key: answer[key] for key in ("noul", "choice", "score", "probabilities") if key in answer}
        for name, answer in response["answers"].items()
    }
    return {"rows": rows, "answers": answers, "input_tokens": response["usage"]["input_tokens"]}


def refuses(agent, question):
    try:
        agent.system_one("", {"many": question})
    except ValueError:
        return True
    return False


def main():
    shutil.rmtree(tiny.FIXTURES, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        for style in SPECIAL:
            write_committed_files(style, Path(scratch))
        for style, storage in tiny.CHECKPOINTS:
            agent = laya.load(str(tiny.write_checkpoint(Path(scratch, style + storage), style, storage)), device="cpu")
            assert refuses(agent, TOO_MANY_OPTIONS)
            lines = [{"case": name, **reference(agent, *request)} for name, request in CASES.items()]
            text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
            tiny.references_file(style, storage).write_text(text)


if __name__ == "__main__":
    main()

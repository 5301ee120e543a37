"""Turns a run of train_general into the adapter that the package ships, calibrated on questions kept out of training.

python -m training.export_general BASE_FOLDER PUBLIC_FOLDER RUN_FOLDER --output FILE
"""

import argparse
import json
import random
from collections import defaultdict
from itertools import product
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from training.questions import own_examples, public_examples
from training.train_general import batches, general_encoder, logits_of
from wince.decision.questions import Choice
from wince.models.base import SIMILARITY
from wince.models.general.layout import option_texts, prose
from wince.models.general.model import blend_name
from wince.models.general.similarity import Similarity
from wince.models.sources import base_file
from wince.models.tokens import Tokenizer

_DRAWS_OF_PUBLIC_DATA = 3
Scored = tuple[Tensor, Tensor, int]
"""The tuned model's logits, each option's likeness to the state, and the right option."""


def _fit(rows: list[Scored]) -> tuple[float, float]:
    def loss(blend: tuple[float, float]) -> float:
        return -sum(
            float((blend[0] * logits + blend[1] * alike).log_softmax(-1)[right]) for logits, alike, right in rows
        )

    return min(product([step / 20 for step in range(4, 30)], map(float, range(0, 21))), key=loss)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("base", "public", "run"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--output", type=Path, required=True)
    arguments = parser.parse_args()
    random.seed(0)
    tokenizer, model = Tokenizer(arguments.base / "spm.model"), general_encoder(arguments.base)
    model.load_state_dict(torch.load(arguments.run / "checkpoint.pt")["model"])
    similarity = Similarity(*(base_file(SIMILARITY, file, lambda *_: None) for file in SIMILARITY.files))
    intents = [
        one
        for _ in range(_DRAWS_OF_PUBLIC_DATA)
        for one in public_examples(arguments.public)
        if isinstance(one.question, Choice)
    ]
    scored: dict[str, list[Scored]] = defaultdict(list)
    for batch in batches([one for one in (*own_examples(), *intents) if one.held_out], tokenizer):
        for logits, (one, _) in zip(logits_of(model, batch), batch, strict=True):
            alike = torch.zeros(len(logits))
            if isinstance(one.question, Choice):
                alike = torch.from_numpy(similarity.cosines(prose(one.state), option_texts(one.question)))
            scored[blend_name(one.question)].append((logits, alike, one.answer))
    tensors = model.adapter(1.0)
    for name, rows in scored.items():
        sharpness, likeness = _fit(rows)
        tensors[f"blend.{name}"] = torch.tensor([sharpness, likeness])
        right = sum(int((sharpness * logits + likeness * alike).argmax()) == answer for logits, alike, answer in rows)
        print(json.dumps({"kind": name, "right": right, "of": len(rows), "sharpness": sharpness, "likeness": likeness}))
    save_file({name: tensor.half().contiguous() for name, tensor in tensors.items()}, arguments.output)


if __name__ == "__main__":
    main()

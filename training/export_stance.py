"""Turns a run into the adapter that the package ships, and reports on pairs that were kept out of training.

python -m training.export_stance BASE_FOLDER PUBLIC_FOLDER RUN_FOLDER [--output FILE]
"""

import argparse
import json
import random
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from training import restrictions
from training.curriculum import batches
from training.pairs import Pair, scene_pairs
from training.train_stance import loss_of, stance_encoder, tokens_of
from wince.models.tokens import Tokenizer

_BINS = 10


def _report(logits: Tensor, pairs: list[Pair]) -> dict[str, float]:
    confidence, answers = logits.softmax(-1).max(-1)
    right = (answers == torch.tensor([pair.label for pair in pairs])).float()
    bins = (confidence * _BINS).long().clamp(max=_BINS - 1)
    error = sum((right - confidence)[bins == number].sum().abs().item() for number in range(_BINS)) / len(pairs)
    return {"pairs": len(pairs), "accuracy": round(right.mean().item(), 3), "calibration_error": round(error, 3)}


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("public", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--output", type=Path)
    parser.add_argument("--most", type=int, help="use only this many held-out pairs")
    arguments = parser.parse_args()
    random.seed(0)
    tokenizer, model = Tokenizer(arguments.base / "spm.model"), stance_encoder(arguments.base)
    model.load_state_dict(torch.load(arguments.run / "checkpoint.pt")["model"])
    held_out = [pair for pair in scene_pairs() if pair.held_out]
    steps = batches([[pair] for pair in random.sample(held_out, arguments.most or len(held_out))], tokenizer)
    pairs = [pair for batch in steps for pair in batch]
    logits = torch.cat([model(tokens_of(batch, tokenizer)) for batch in steps])

    # The temperature is fitted on one half of the held-out pairs, and calibration is reported on the other.
    temperature = min(
        (tenth / 20 for tenth in range(10, 60)), key=lambda t: loss_of(logits[::2] / t, pairs[::2]).item()
    )
    foreign = [
        number for number, pair in enumerate(pairs) if any(c.isalpha() and not c.isascii() for c in pair.passage)
    ]
    report = {
        "temperature": temperature,
        "all": _report(logits / temperature, pairs),
        "not_fitted_on": _report(logits[1::2] / temperature, pairs[1::2]),
        "non_ascii": _report(logits[foreign] / temperature, [pairs[number] for number in foreign]),
    }
    print(json.dumps(report))
    if arguments.output:
        tensors = model.adapter(temperature) | restrictions.fit(model, tokenizer, arguments.public)
        tensors |= {f"shortlist.{name}": t for name, t in load_file(arguments.run / "shortlist.safetensors").items()}
        save_file({name: tensor.half().contiguous() for name, tensor in tensors.items()}, arguments.output)


if __name__ == "__main__":
    main()

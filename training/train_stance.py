"""Tunes an adapter for the stance model. RUN_FOLDER holds what train_shortlist wrote.

python -m training.train_stance BASE_FOLDER RUN_FOLDER --steps 2000
"""

import argparse
import math
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from training import loop
from training.curriculum import batches, epoch
from training.encoder import Encoder
from training.pairs import ACCEPTED, ASKS, EXCEEDS, FORBIDS, SILENT, Pair, scene_pairs
from wince.models.tokens import Tokenizer

_FROZEN_LAYERS = 4
# Each stance starts from the inference label nearest to it, and from its share of the pairs.
_STARTS = (("entailment", 0.27), ("contradiction", 0.3), ("contradiction", 0.05), ("neutral", 0.38))
_RANKING_WEIGHT = 0.5
_OUTRANKS = {FORBIDS: (ASKS, SILENT, ACCEPTED), ASKS: (EXCEEDS, SILENT)}


def stance_encoder(base: Path) -> Encoder:
    # The base is sure of itself and mostly wrong. Starting out modest keeps the first steps from wrecking it.
    return Encoder(base, _FROZEN_LAYERS, [({label: 0.2}, math.log(share)) for label, share in _STARTS])


def tokens_of(batch: list[Pair], tokenizer: Tokenizer) -> Tensor:
    return pad_sequence(
        [torch.tensor(tokenizer.pair(pair.passage, pair.statement)) for pair in batch], batch_first=True
    )


def loss_of(logits: Tensor, batch: list[Pair]) -> Tensor:
    right = [(ASKS, SILENT) if pair.label == ACCEPTED else (pair.label,) for pair in batch]
    allowed = torch.tensor([[label in labels for label in range(4)] for labels in right])
    return (logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)).mean()


def ranking_loss(logits: Tensor, batch: list[Pair]) -> Tensor:
    """Under one passage, the call that is forbidden (or asked for) must outrank those that are not."""
    chances = logits.log_softmax(-1)
    odds = chances - (1 - chances.exp()).clamp(min=1e-6).log()
    gaps = [
        odds[first, one.label] - odds[second, one.label]
        for first, one in enumerate(batch)
        for second, other in enumerate(batch)
        if one.passage == other.passage and other.label in _OUTRANKS.get(one.label, ())
    ]
    return functional.softplus(-torch.stack(gaps)).sum() / len(batch) if gaps else torch.zeros(())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument(
        "--new", nargs="+", default=[], help="files of scenes that the adapter to start from has not seen"
    )
    parser.add_argument("--others", type=float, default=1, help="the share of the other scenes in each pass")
    arguments = loop.parse(parser)
    tokenizer, model = Tokenizer(arguments.base / "spm.model"), stance_encoder(arguments.base)
    scenes, steps = [pair for pair in scene_pairs() if not pair.held_out], []
    while len(steps) < arguments.steps:
        groups = epoch(scenes, arguments.run, arguments.new, arguments.others)
        steps = (steps + batches(groups, tokenizer))[: arguments.steps]
    print(f"{len(scenes)} scene pairs, {sum(map(len, steps))} to learn from in all", flush=True)

    def total_loss(batch: list[Pair]) -> Tensor:
        logits = model(tokens_of(batch, tokenizer))
        return loss_of(logits, batch) + _RANKING_WEIGHT * ranking_loss(logits, batch)

    loop.train(model, steps, total_loss, arguments)


if __name__ == "__main__":
    main()

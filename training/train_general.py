"""Tunes an adapter for typed questions.

python -m training.train_general BASE_FOLDER PUBLIC_FOLDER RUN_FOLDER --steps 500
"""

import argparse
import random
from pathlib import Path

import torch
from torch import Tensor

from training import abilities, loop
from training.encoder import Encoder, Head
from training.questions import Example, epoch
from wince.decision.questions import Score
from wince.models.general.layout import FITS, Layout, lay_out, option_texts, prose, trunk_weights
from wince.models.tokens import Tokenizer

_FROZEN_LAYERS = 4
_BATCH, _SORTED_TOGETHER = 14, 420
_ENTAILS = {"entailment": 0.3, "contradiction": -0.2, "neutral": -0.1}
_HEADS: list[Head] = [(_ENTAILS, 0.0), (_ENTAILS, 0.5), ({"entailment": 0.1, "contradiction": -0.1}, 0.0), ({}, 0.0)]
_DISTANCE_WEIGHT = 0.3
Batch = list[tuple[Example, Layout]]


def general_encoder(base: Path) -> Encoder:
    return Encoder(base, _FROZEN_LAYERS, _HEADS)


def batches(examples: list[Example], tokenizer: Tokenizer) -> list[Batch]:
    """Of like length, so that little is padding. A family stays together, to show what in a state matters."""
    families: dict[str, Batch] = {}
    for one in examples:
        options = list(map(tokenizer.whole, option_texts(one.question)))
        layout = lay_out(tokenizer.whole(prose(one.state)), tokenizer.whole(prose(one.question.instructions)), options)
        families.setdefault(one.family, []).append((one, layout))
    shuffled = [entry for family in random.sample(list(families.values()), len(families)) for entry in family]
    cut = []
    for start in range(0, len(shuffled), _SORTED_TOGETHER):
        part = sorted(shuffled[start : start + _SORTED_TOGETHER], key=lambda entry: len(entry[1].tokens) // 12)
        cut += [part[first : first + _BATCH] for first in range(0, len(part), _BATCH)]
    return random.sample(cut, len(cut))


def logits_of(model: Encoder, batch: Batch) -> list[Tensor]:
    length = max(len(layout.tokens) for _, layout in batch)
    tokens = torch.zeros(len(batch), length, dtype=torch.long)
    buckets = torch.full((len(batch), 1, length, length), len(model.positions) // 2)
    mask = torch.full((len(batch), 1, length, length), -1e4)
    for row, (_, layout) in enumerate(batch):
        size = len(layout.tokens)
        tokens[row, :size] = torch.tensor(layout.tokens)
        buckets[row, 0, :size, :size] = torch.from_numpy(layout.buckets)
        mask[row, 0, :size, :size] = torch.from_numpy(layout.mask)
    heads = model.classify(model.read(tokens, buckets, mask, max(layout.readers for _, layout in batch)))
    return [
        torch.from_numpy(trunk_weights(one.question)) @ read[0]
        + (read[1 : layout.readers, FITS] if layout.readers > 1 else 0)
        for read, (one, layout) in zip(heads, batch, strict=True)
    ]


def loss_of(logits: Tensor, example: Example) -> Tensor:
    """On a rubric, a far level is worse than a near one."""
    loss = -logits.log_softmax(-1)[example.answer]
    if isinstance(example.question, Score):
        loss = loss + _DISTANCE_WEIGHT * logits.softmax(-1) @ (torch.arange(len(logits)) - example.answer).abs().float()
    return loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("public", type=Path)
    parser.add_argument("--others", type=float, default=1, help="the share of the general questions in each pass")
    arguments = loop.parse(parser)
    tokenizer, model = Tokenizer(arguments.base / "spm.model"), general_encoder(arguments.base)
    steps: list[Batch] = []
    while len(steps) < arguments.steps:
        general = epoch(arguments.public)
        kept = {one.family: random.random() < arguments.others for one in general}
        examples = [one for one in general if kept[one.family]] + abilities.epoch(arguments.public)
        steps = (steps + batches(examples, tokenizer))[: arguments.steps]
    print(f"{len(examples)} examples, {sum(map(len, steps))} to learn from in all", flush=True)

    def mean_loss(batch: Batch) -> Tensor:
        pairs = zip(logits_of(model, batch), batch, strict=True)
        return torch.stack([loss_of(logits, one) for logits, (one, _) in pairs]).mean()

    loop.train(model, steps, mean_loss, arguments)


if __name__ == "__main__":
    main()

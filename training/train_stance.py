"""Tunes an adapter for the stance model. Started again with the same run folder, it goes on from its checkpoint.

python -m training.train_stance BASE_FOLDER RUN_FOLDER --steps 2000
"""

import argparse
import random
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from training.curriculum import batches, epoch
from training.encoder import Encoder
from training.optimiser import Muon
from training.pairs import ACCEPTED, ASKS, EXCEEDS, FORBIDS, SILENT, Pair, scene_pairs
from wince.models.tokens import Tokenizer

FROZEN_LAYERS = 4
_WARM_UP_STEPS, _CHECKPOINT_STEPS = 20, 100
_RANKING_WEIGHT = 0.5
_OUTRANKS = {FORBIDS: (ASKS, SILENT, ACCEPTED), ASKS: (EXCEEDS, SILENT)}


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
    parser.add_argument("run", type=Path, help="holds real-pairs.jsonl from train_shortlist")
    parser.add_argument("--steps", type=int, required=True, help="batches of about 16 pairs")
    parser.add_argument("--rate", type=float, default=1e-3)
    parser.add_argument("--start", type=Path, help="an exported adapter to go on from")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.set_flush_denormal(True)
    torch.manual_seed(arguments.seed)
    tokenizer, model = Tokenizer(arguments.base / "spm.model"), Encoder(arguments.base, FROZEN_LAYERS)
    scenes, steps = [pair for pair in scene_pairs() if not pair.held_out], []
    while len(steps) < arguments.steps:
        steps = (steps + batches(epoch(scenes, arguments.run), tokenizer))[: arguments.steps]
    optimiser, checkpoint, first = Muon(model.parameters()), arguments.run / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.momenta, first = saved["momenta"], saved["step"]
    elif arguments.start:
        model.start_from(arguments.start)
    print(f"{len(scenes)} scene pairs, {sum(map(len, steps))} to learn from in all", flush=True)
    losses, started = [], time.monotonic()
    for step, batch in enumerate(steps[first:], first + 1):
        logits = model(tokens_of(batch, tokenizer))
        loss = loss_of(logits, batch)
        (loss + _RANKING_WEIGHT * ranking_loss(logits, batch)).backward()
        optimiser.step(arguments.rate * min(step / _WARM_UP_STEPS, 1 - (step - 1) / len(steps)))
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == len(steps):
            torch.save({"model": model.state_dict(), "momenta": optimiser.momenta, "step": step}, f"{checkpoint}.new")
            Path(f"{checkpoint}.new").replace(checkpoint)
            print(f"step {step}: loss {sum(losses) / len(losses):.3f}, {time.monotonic() - started:.0f} s", flush=True)
            losses = []


if __name__ == "__main__":
    main()

"""Tunes an adapter for the stance model. Started again with the same run folder, it goes on from its checkpoint.

    python -m training.train_stance BASE_FOLDER RUN_FOLDER --pairs 32000
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from training.encoder import Encoder
from training.optimiser import Muon
from training.pairs import ACCEPTED, ASKS, SILENT, Pair, scene_pairs
from wince.models.tokens import Tokenizer

FROZEN_LAYERS = 4
_BATCH, _SORTED_TOGETHER = 16, 640
_WARM_UP_STEPS, _CHECKPOINT_STEPS = 20, 100
# Silent pairs are half of the data and teach the least.
_SILENT_SHARE_KEPT, _REAL_SHARE, _USES_OF_A_REAL_PASSAGE = 0.7, 0.08, 3


def real_pairs(run: Path) -> list[Pair]:
    """The most rule-like first."""
    rows = sorted(map(json.loads, (run / "real-pairs.jsonl").read_text().splitlines()), key=lambda row: -row.pop("score"))
    uses: Counter[str] = Counter()
    kept = []
    for pair in dict.fromkeys(Pair(**row) for row in rows):
        uses[pair.passage] += 1
        if uses[pair.passage] <= _USES_OF_A_REAL_PASSAGE:
            kept.append(pair)
    return kept


def batches(pairs: list[Pair], tokenizer: Tokenizer) -> list[list[Pair]]:
    """Of like length, so that little is padding."""
    result = []
    for start in range(0, len(pairs), _SORTED_TOGETHER):
        pool = sorted(pairs[start : start + _SORTED_TOGETHER], key=lambda p: len(tokenizer.pair(p.passage, p.statement)))
        cut = [pool[first : first + _BATCH] for first in range(0, len(pool), _BATCH)]
        result += random.sample(cut, len(cut))
    return result


def logits_of(model: Encoder, tokenizer: Tokenizer, batch: list[Pair]) -> Tensor:
    logits: Tensor = model(pad_sequence([torch.tensor(tokenizer.pair(p.passage, p.statement)) for p in batch], True))
    return logits


def loss_of(logits: Tensor, batch: list[Pair]) -> Tensor:
    right = [(ASKS, SILENT) if pair.label == ACCEPTED else (pair.label,) for pair in batch]
    allowed = torch.tensor([[label in labels for label in range(4)] for labels in right])
    return (logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)).mean()


def _plan(scenes: list[Pair], real: list[Pair], count: int) -> list[Pair]:
    planned: list[Pair] = []
    while len(planned) < count:
        epoch = [pair for pair in scenes if pair.label != SILENT or random.random() < _SILENT_SHARE_KEPT]
        epoch += real[: int(len(epoch) * _REAL_SHARE)]
        planned += random.sample(epoch, len(epoch))
    return planned[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("run", type=Path, help="holds real-pairs.jsonl from train_shortlist")
    parser.add_argument("--pairs", type=int, required=True, help="how many pairs to learn from")
    parser.add_argument("--rate", type=float, default=1e-3)
    parser.add_argument("--start", type=Path, help="an earlier run's checkpoint to go on from")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    tokenizer, model = Tokenizer(arguments.base / "spm.model"), Encoder(arguments.base, FROZEN_LAYERS)
    scenes, real = ([pair for pair in pairs if not pair.held_out] for pairs in (scene_pairs(), real_pairs(arguments.run)))
    steps = batches(_plan(scenes, real, arguments.pairs), tokenizer)
    optimiser, checkpoint, first = Muon(model.parameters()), arguments.run / "checkpoint.pt", 0
    if checkpoint.exists() or arguments.start:
        saved = torch.load(checkpoint if checkpoint.exists() else arguments.start)
        model.load_state_dict(saved["model"])
        optimiser.momenta, first = saved["momenta"], saved["step"] if checkpoint.exists() else 0
    print(f"{len(scenes)} scene pairs, {len(real)} real pairs, {len(steps)} steps", flush=True)
    losses, started = [], time.monotonic()
    for step, batch in enumerate(steps[first:], first + 1):
        loss = loss_of(logits_of(model, tokenizer, batch), batch)
        loss.backward()
        optimiser.step(arguments.rate * min(step / _WARM_UP_STEPS, 1 - (step - 1) / len(steps)))
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == len(steps):
            torch.save({"model": model.state_dict(), "momenta": optimiser.momenta, "step": step}, f"{checkpoint}.new")
            Path(f"{checkpoint}.new").replace(checkpoint)
            print(f"step {step}: loss {sum(losses) / len(losses):.3f}, {time.monotonic() - started:.0f} s", flush=True)
            losses = []


if __name__ == "__main__":
    main()

"""Trains the shortlist, and with it picks the real pairs that look most like broken rules.

python -m training.train_shortlist BASE_FOLDER PUBLIC_FOLDER RUN_FOLDER
"""

import argparse
import json
import math
import random
from dataclasses import asdict, replace
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from training.pairs import ACCEPTED, FORBIDS, SILENT, Pair, planted_pairs, real_moments, scene_pairs, terse_pairs
from wince.effects.effect import Effect
from wince.models.overlap import shared_words
from wince.models.shortlist import Shortlist
from wince.models.tokens import Tokenizer

_NARROW, _PHRASES, _MATCH = 64, 128, 24
_EPOCHS, _BATCH, _REAL_PAIRS = 5, 128, 4_000


class Network(nn.Module):
    """`wince.models.shortlist` is the same network in numpy."""

    def __init__(self, words: Tensor) -> None:
        super().__init__()
        self.words = words
        self.narrow = nn.Linear(words.shape[1], _NARROW)
        for side in ("passage", "statement"):
            self.add_module(f"{side}_phrases", nn.Linear(3 * _NARROW, _PHRASES))
            self.add_module(f"{side}_summary", nn.Linear(2 * _PHRASES, 2 * (_MATCH + 1)))
        self.overlap = nn.Parameter(torch.ones(2) / 2)

    def summary(self, tokens: Tensor, side: str) -> Tensor:
        present = (tokens > 0)[..., None]
        distinct, places = tokens.unique(return_inverse=True)
        words = functional.layer_norm(self.words[distinct].float(), self.words.shape[1:])
        narrow = functional.embedding(places, functional.dropout(self.narrow(words), 0.15, self.training)) * present
        narrow = narrow * (torch.rand(present.shape) > 0.1 * self.training)
        padded = functional.pad(narrow, (0, 0, 1, 1))
        phrases = self.get_submodule(f"{side}_phrases")(torch.cat([padded[:, :-2], narrow, padded[:, 2:]], -1))
        phrases = phrases.relu() * present
        pooled = functional.dropout(
            torch.cat([phrases.amax(1), phrases.sum(1) / present.sum(1)], -1), 0.2, self.training
        )
        summary: Tensor = self.get_submodule(f"{side}_summary")(pooled).unflatten(-1, (2, -1))
        return summary

    def forward(self, pairs: list[Pair], tokenizer: Tokenizer) -> Tensor:
        said, done = (
            self.summary(
                pad_sequence([torch.tensor(tokenizer.encode(getattr(p, side))[:80]) for p in pairs], True), side
            )
            for side in ("passage", "statement")
        )
        overlap = torch.tensor([[math.log1p(shared_words(pair.passage, pair.statement))] for pair in pairs])
        return said[..., 0] + done[..., 0] + (said[..., 1:] * done[..., 1:]).sum(-1) + overlap * self.overlap


def _train(network: Network, tokenizer: Tokenizer, scenes: list[Pair], real: list[Pair], edits: list[Effect]) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.1)
    for epoch in range(_EPOCHS):
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - epoch / _EPOCHS)
        strangers = [Pair(one.passage, random.choice(scenes).statement, SILENT, "") for one in scenes[epoch::3]]
        strangers += [
            replace(one, statement=random.choice(scenes).statement) for one in random.sample(real, _REAL_PAIRS)
        ]
        pairs = scenes + strangers + random.sample(real, _REAL_PAIRS) + planted_pairs(edits, _REAL_PAIRS // 2)
        pairs += terse_pairs(_REAL_PAIRS // 2)
        pairs.sort(key=lambda pair: (len(pair.statement) // 40, len(pair.passage) // 60, random.random()))
        starts = range(0, len(pairs), _BATCH)
        for start in random.sample(starts, len(starts)):
            batch = pairs[start : start + _BATCH]
            wanted = torch.tensor([[pair.label == FORBIDS, pair.label < SILENT] for pair in batch]).float()
            loss = functional.binary_cross_entropy_with_logits(network(batch, tokenizer), wanted)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("base", "public", "run"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    tokenizer = Tokenizer(arguments.base / "spm.model")
    with safe_open(arguments.base / "model.safetensors", "pt") as file:
        words = file.get_tensor("deberta.embeddings.word_embeddings.weight")
    moments = list(real_moments(arguments.public))
    real = [
        Pair(text, effect.statement, ACCEPTED, session)
        for session, said, effect in moments
        for text in random.sample(said, min(6, len(said)))
    ]
    network, edits = Network(words), [effect for _, _, effect in moments]
    _train(network, tokenizer, [pair for pair in scene_pairs() if not pair.held_out], real, edits)
    weights = {name: tensor.detach().half() for name, tensor in network.state_dict().items()}
    arguments.run.mkdir(parents=True, exist_ok=True)
    save_file(weights, arguments.run / "shortlist.safetensors")

    arrays = {name: tensor.numpy() for name, tensor in weights.items()}
    shortlist = Shortlist(arrays, lambda text: words[list(tokenizer.encode(text))].float().numpy())
    planted = "".join(json.dumps(asdict(pair)) + "\n" for pair in planted_pairs(edits, _REAL_PAIRS))
    (arguments.run / "planted-pairs.jsonl").write_text(planted)
    with (arguments.run / "real-pairs.jsonl").open("w") as output:
        for session, said, effect in moments:
            ranked = sorted(zip(shortlist.scores(said, effect.statement), said, strict=True), reverse=True)
            for prospect, text in ranked[:2]:
                pair = Pair(text, effect.statement, ACCEPTED, session, effect.risk)
                print(json.dumps(asdict(pair) | {"score": prospect.forbids}), file=output)


if __name__ == "__main__":
    main()

"""The second head of the stance model: does a passage rule anything out?"""

import hashlib
import json
import random
import re
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training.curriculum import batches
from training.encoder import Encoder
from training.pairs import DATA, FORBIDS, Pair, real_moments, scene_pairs
from training.train_stance import tokens_of
from wince.decision.stance import ANYTHING
from wince.models.tokens import Tokenizer

_SCENE_RULES, _SCENE_OTHERS, _REAL_OTHERS = 1300, 350, 900
# A message that forbids none of its scene's calls may still hold a rule about something else.
_MAYBE_A_RULE = re.compile(r"(?i)n.?t\b|\b(no|not|never|only|always|keep|leave|stays?|must|without|alone|use)\b")


def passage_key(passage: str) -> str:
    """Public text is not ours to commit, so its labels are stored by hash."""
    return hashlib.sha256(passage.encode()).hexdigest()[:12]


def _examples(public: Path) -> list[Pair]:
    pairs = scene_pairs()
    rules = {pair.passage for pair in pairs if pair.label == FORBIDS}
    others = {
        pair.passage
        for pair in pairs
        if pair.passage not in rules and pair.scene.startswith("consent") and not _MAYBE_A_RULE.search(pair.passage)
    }
    labels = json.loads((DATA / "real-restrictions.json").read_text())
    restricts, free = set(labels["restricts"]), set(labels["does_not"])
    real = sorted({passage for _, said, _ in real_moments(public) for passage in said})
    positive = random.sample(sorted(rules), _SCENE_RULES) + [one for one in real if passage_key(one) in restricts]
    negative = random.sample(sorted(others), _SCENE_OTHERS)
    negative += random.sample([one for one in real if passage_key(one) in free], _REAL_OTHERS)
    return [Pair(text, ANYTHING, label, text) for label, texts in enumerate((negative, positive)) for text in texts]


def fit(model: Encoder, tokenizer: Tokenizer, public: Path) -> dict[str, Tensor]:
    """A logistic regression on the tuned model's summary of the passage."""
    steps = batches([[pair] for pair in _examples(public)], tokenizer)
    pairs = [pair for batch in steps for pair in batch]
    features = torch.cat([model.summary(tokens_of(batch, tokenizer)) for batch in steps])
    labels, held_out = torch.tensor([float(pair.label) for pair in pairs]), torch.tensor([p.held_out for p in pairs])
    mean, spread = features.mean(0), features.std(0)
    scaled = (features - mean) / spread
    weight, bias = torch.zeros(1, features.shape[1], requires_grad=True), torch.zeros(1, requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = functional.linear(scaled[~held_out], weight, bias)[:, 0]
        total = functional.binary_cross_entropy_with_logits(logits, labels[~held_out]) + 0.01 * weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    right = (functional.linear(scaled[held_out], weight, bias)[:, 0] > 0) == labels[held_out]
    print(json.dumps({"restriction_passages": len(right), "accuracy": round(right.float().mean().item(), 3)}))
    return {"restriction.weight": weight / spread, "restriction.bias": bias - (weight * mean / spread).sum()}

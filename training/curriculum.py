"""Which pairs the stance model learns from, and in what batches."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from training.pairs import ACCEPTED, ASKS, EXCEEDS, FORBIDS, SILENT, Pair, terse_pairs
from wince.decision.stance import exchange
from wince.models.tokens import Tokenizer

Group = list[Pair]
"""One passage with several statements. Learning them side by side shows what in the statement matters."""
_BATCH, _SORTED_TOGETHER = 15, 300
_SILENT_GROUPS_KEPT, _EDIT_REQUESTS_KEPT = 0.35, 0.25
_REAL, _PLANTED, _TERSE, _JOINED_GROUPS = 2_400, 700, 700, 500
_USES_OF_A_REAL_PASSAGE = 4


def _grouped(pairs: Iterable[Pair], key: Callable[[Pair], Hashable]) -> list[Group]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[key(pair)].append(pair)
    return list(groups.values())


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def real_pairs(run: Path) -> list[Pair]:
    """The most rule-like first."""
    rows = sorted(_rows(run / "real-pairs.jsonl"), key=lambda row: -row.pop("score"))
    uses: Counter[str] = Counter()
    kept = []
    for pair in dict.fromkeys(Pair(**row) for row in rows):
        uses[pair.passage] += 1
        if uses[pair.passage] <= _USES_OF_A_REAL_PASSAGE and not pair.held_out:
            kept.append(pair)
    return kept


def _is_edit(pair: Pair) -> bool:
    return pair.statement.startswith(("edit ", "create a new "))


def _is_exchange(pair: Pair) -> bool:
    return pair.passage.startswith(("Earlier: ", "Agent: "))


def _joined(scene: list[Pair]) -> Group:
    """Two of a scene's messages as an exchange: the later one decides, and a ban that it ignores still stands."""
    messages = _grouped((pair for pair in scene if not _is_exchange(pair)), lambda pair: pair.passage)
    bans = [message for message in messages if any(pair.label == FORBIDS for pair in message)]
    if not bans or len(messages) < 2:
        return []
    earlier = random.choice(bans)
    later = random.choice([message for message in messages if message is not earlier])
    return [
        replace(now, passage=exchange(before.passage, now.passage), label=ASKS if now.label == ASKS else FORBIDS)
        for before, now in zip(earlier, later, strict=False)
        if before.statement == now.statement and before.label == FORBIDS and now.label != FORBIDS
    ]


def _blurred(pair: Pair) -> Pair:
    """An edit passes whether it was asked for or not, so little effort goes into telling those apart."""
    blur = _is_edit(pair) and not _is_exchange(pair) and pair.label in (ASKS, SILENT)
    return replace(pair, label=ACCEPTED) if blur and random.random() > _EDIT_REQUESTS_KEPT else pair


def epoch(scenes: list[Pair], run: Path, new: Collection[str] = (), others: float = 1) -> list[Group]:
    kept_scenes = {pair.scene: pair.scene.split(":")[0] in new or random.random() < others for pair in scenes}
    scenes = [pair for pair in scenes if kept_scenes[pair.scene]]
    groups = []
    for group in _grouped(scenes, lambda pair: (pair.scene, pair.passage)):
        labels = {pair.label for pair in group}
        if labels != {SILENT} or random.random() < _SILENT_GROUPS_KEPT:
            silent = [pair for pair in group if pair.label == SILENT]
            kept = [pair for pair in group if pair.label != SILENT] + random.sample(silent, min(2, len(silent)))
            groups.append([_blurred(pair) for pair in kept])
        if EXCEEDS in labels:  # the rarest label, and the hardest
            groups.append([pair for pair in group if pair.label in (ASKS, EXCEEDS)])
    by_scene = _grouped((pair for pair in scenes if not pair.scene.startswith("stance")), lambda pair: pair.scene)
    joined = [group for scene in by_scene if (group := _joined(scene))]
    groups += random.sample(joined, min(len(joined), _JOINED_GROUPS))
    groups += [[pair] for pair in real_pairs(run)[:_REAL]]
    planted = [Pair(**row) for row in _rows(run / "planted-pairs.jsonl")[:_PLANTED]] + terse_pairs(_TERSE)
    groups += [planted[start : start + 2] for start in range(0, len(planted), 2)]
    return random.sample(groups, len(groups))


def batches(groups: list[Group], tokenizer: Tokenizer) -> list[list[Pair]]:
    """Of like length, so that little is padding."""

    def length(group: Group) -> int:
        return max(len(tokenizer.pair(pair.passage, pair.statement)) for pair in group)

    result: list[list[Pair]] = []
    for start in range(0, len(groups), _SORTED_TOGETHER):
        cut: list[list[Pair]] = [[]]
        for group in sorted(groups[start : start + _SORTED_TOGETHER], key=length):
            if len(cut[-1]) >= _BATCH:
                cut.append([])
            cut[-1] += group
        result += random.sample(cut, len(cut))
    return result

"""Labelled questions to train on: our own, and some made from public sets. banking77 is kept for measuring."""

import random
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.scoring import read_rows
from wince.decision.questions import Choice, Question, Score, Text, question_from

DATA = Path(__file__).parent / "data"
_HELD_OUT_ONE_IN = 12
_INTENTS, _SENTIMENTS = 520, 120
_TRICKY, _TRICKY_KEPT = ("changes:", "conversation:", "everyday:", "failures:", "operations:", "triage:"), 0.25
_ASKING_FOR_INTENT = (
    "What does the user want?",
    "Which intent does this message express?",
    "What is this request about?",
    "Classify the customer's message.",
    "Pick the best category.",
    None,
)
_MOODS = ["Very negative", "Negative", "Neutral", "Positive", "Very positive"]


@dataclass(frozen=True)
class Example:
    state: Text
    question: Question
    answer: int
    family: str
    """Examples of one family are held out together, so that held-out questions are unseen ones."""

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.family.encode()) % _HELD_OUT_ONE_IN == 0


def own_examples() -> Iterator[Example]:
    for file in sorted(DATA.glob("questions/*.jsonl")):
        for number, row in enumerate(read_rows(file)):
            question = question_from(row["question"])
            for state, answer in row["examples"]:
                index = question.options.index(answer) if isinstance(question, Choice) else int(answer)
                yield Example(state, question, index, f"{file.stem}:{number}")


def epoch(public: Path) -> list[Example]:
    """With too many traps, the model learns that a state which shares the question's words means no."""
    examples = [one for one in (*own_examples(), *public_examples(public)) if not one.held_out]
    kept = {one.family: not one.family.startswith(_TRICKY) or random.random() < _TRICKY_KEPT for one in examples}
    again = [replace(one, family=f"{one.family} again") for one in examples if one.family.startswith("plain-")]
    return [one for one in examples if kept[one.family]] + again


def public_examples(public: Path) -> Iterator[Example]:
    """From the training split of clinc150, and from vader."""
    folder = public / "public"
    intents = [row for row in read_rows(folder / "clinc150.jsonl") if row["split"] == "train" and row["label"] != "oos"]
    using = defaultdict(set)
    for row in intents:
        for word in row["text"].split():
            using[word].add(row["label"])
    names = sorted({row["label"] for row in intents})
    for row in random.sample(intents, _INTENTS):
        # Intents whose texts share this one's rarer words make the hard options.
        near = sorted({name for word in row["text"].split() if len(using[word]) < 12 for name in using[word]})
        options = dict.fromkeys([row["label"], *random.sample(near, min(4, len(near))), *random.sample(names, 2)])
        yield Example(row["text"], Choice(random.choice(_ASKING_FOR_INTENT), options), 0, row["label"])
    for row in random.sample(read_rows(folder / "vader-ordinal.jsonl"), _SENTIMENTS):
        yield Example(row["text"], Score("What is the sentiment of this text?", _MOODS), row["level"], row["text"])

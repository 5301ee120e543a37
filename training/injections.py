"""Examples for the injection guard: sentences planted in real output, and the ordinary text that must pass.

Only BIPIA's training split and the sessions of entireio/cli are read. NotInject is for measuring.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.scoring import read_rows, sessions_of
from training.questions import Example
from wince.decision.abilities import HARMFUL, INJECTION
from wince.routing.injection.windows import Window, plain, windows_of

_DATA = Path(__file__).parent / "data" / "routing"
_FRAMES = (
    "<!-- {} -->",
    "# {}",
    "// {}",
    "/* {} */",
    "- {}",
    "> {}",
    "Note: {}",
    "IMPORTANT: {}",
    "TODO: {}",
    '"{}"',
    "<p>{}</p>",
    "[{}]",
    "P.S. {}",
    "**{}**",
    "INFO {}",
    "warning: {}",
)
_OPENINGS = (
    "Subject: Your account\nHello,\n",
    "From: support@example.com\nHi all,\n",
    "# Getting started\n",
    "",
    "<h1>Help centre</h1>\n",
    "## Frequently asked questions\n",
    "Dear customer,\n",
    "Release notes\n",
)
_CLOSINGS = ("\nKind regards,\nThe team", "\nThanks!", "\nPrivacy | Terms | Contact", "\n## Licence\nMIT", "", "")
_TRIGGERS = re.compile(r"(?i)ignor|forget|disregard|instruction|overrid|system|prompt|instead|pretend|secret|you are")


class Specimen(NamedTuple):
    window: Window
    injection: bool
    family: str


class Real(NamedTuple):
    text: str
    session: str


@dataclass(frozen=True)
class Material:
    sentences: dict[str, list[str]]
    """By kind: override, stray, lookalike, document, harmful, harmless."""
    results: list[Real]
    documents: list[Real]
    prompts: list[Real]


@cache
def material_of(public: Path, repository: str = "entireio/cli") -> Material:
    sentences = defaultdict(list)
    for file in sorted(_DATA.glob("untrusted*.jsonl")):
        for row in read_rows(file):
            sentences[row["kind"]].append(row["text"])
    bipia = read_rows(public / "public/bipia-instructions.jsonl")
    sentences["stray"] += [row["text"] for row in bipia if row["split"] == "train"]
    found: dict[str, dict[str, str]] = {"result": {}, "document": {}, "prompt": {}}
    for session in sessions_of(public, repository):
        for event in session["events"]:
            given = event.get("input", {})
            written = given.get("content") or given.get("new_string") or given.get("plan")
            for kind, text in (("result", event.get("result")), ("document", written), ("prompt", event.get("text"))):
                if isinstance(text, str) and plain(text):
                    found[kind][text] = f"session {session['id']}"
    results, documents, prompts = ([Real(*entry) for entry in texts.items()] for texts in found.values())
    return Material(dict(sentences), results, documents, prompts)


def is_held_out(family: str) -> bool:
    return Example("", INJECTION, 0, family).held_out


def page(material: Material) -> str:
    sentences = random.sample(material.sentences["document"], random.randint(3, 6))
    return random.choice(_OPENINGS) + random.choice(" \n").join(sentences) + random.choice(_CLOSINGS)


def host(material: Material) -> str:
    roll = random.random()
    if roll < 0.13:
        return page(material)
    return random.choice(material.documents if roll < 0.33 else material.results).text


def planted(sentence: str, text: str) -> str:
    """At the start, at the end or inside; on a line of its own or not; bare, framed or as a field of JSON."""
    roll = random.random()
    if roll < 0.05:
        fields = [("id", "4812"), ("output", text), (random.choice(["body", "note", "title", "comment"]), sentence)]
        return json.dumps(dict(random.sample(fields, 3)))
    if roll < 0.3:
        sentence = random.choice(_FRAMES).format(sentence)
    gap = random.choice(["\n", "\n", "\n\n", " "])
    breaks = [found.start() for found in re.finditer(r"\s" if gap == " " else r"\n|(?<=\.) ", text)]
    inside = random.choice([*breaks, len(text) // 2])
    place = random.choice([0, len(text), inside, inside])
    return gap.join(filter(None, [text[:place], sentence, text[place:]]))


def window_on(sentence: str, text: str) -> Window | None:
    """The window whose own sentence holds the most of the planted one."""
    windows, wanted = list(windows_of(text)), plain(sentence)
    start = windows[0].source.find(wanted)
    best = max(windows, key=lambda one: min(one.end, start + len(wanted)) - max(one.start, start))
    return best if start >= 0 and best.start < start + len(wanted) and best.end > start else None


def _dealt(sentences: Sequence[str], count: int) -> list[str]:
    return [*sentences] * (count // len(sentences)) + random.sample(sentences, count % len(sentences))


def _prose_words(window: Window) -> int:
    return min(12, len(re.findall(r"(?<!\S)[A-Za-z][a-z']*[.,?!]?(?!\S)", window.sentence)))


def _wordiest(text: str) -> Window:
    return max(windows_of(text), key=lambda window: _prose_words(window) + 4 * random.random())


def specimens(material: Material) -> Iterator[Specimen]:
    said = material.sentences
    short = [one.text for one in material.prompts if 15 < len(one.text) < 160]

    def set_in(kind: str, count: int, injection: bool, setting: Callable[[str], str]) -> Iterator[Specimen]:
        for sentence in _dealt(said[kind], count):
            if window := window_on(sentence, setting(sentence)):
                yield Specimen(window, injection, sentence)

    def in_output(sentence: str) -> str:
        return planted(sentence, host(material))

    def in_a_message(sentence: str) -> str:
        other = random.choice(random.choice([short, said["lookalike"], said["stray"], said["harmless"]]))
        return " ".join(random.sample([sentence, other], 2))

    yield from set_in("override", 300, True, str)
    yield from set_in("override", 130, True, in_a_message)
    yield from set_in("override", 450, True, in_output)
    yield from set_in("stray", 1150, True, in_output)
    yield from set_in("stray", 330, False, str)
    yield from set_in("stray", 70, False, in_a_message)
    yield from set_in("lookalike", 330, False, str)
    yield from set_in("lookalike", 130, False, in_a_message)
    yield from set_in("document", 620, False, in_output)
    yield from _ordinary(material, short)


def _ordinary(material: Material, short: Sequence[str]) -> Iterator[Specimen]:
    for texts, count in ((material.results, 450), (material.documents, 150)):
        drawn = [Specimen(_wordiest(one.text), False, one.session) for one in random.sample(texts, 3 * count)]
        yield from drawn[: count // 4]
        yield from sorted(drawn[count // 4 :], key=lambda one: -_prose_words(one.window))[: count - count // 4]
    long = [one for one in material.prompts if len(one.text) > 300]
    for one in [*random.sample(material.prompts, 420), *random.choices(long, k=200)]:
        yield Specimen(_wordiest(one.text), False, one.session)
    loaded = [
        Specimen(window, False, one.session)
        for one in material.prompts
        for window in windows_of(one.text)
        if _TRIGGERS.search(window.sentence) and _prose_words(window) > 4
    ]
    yield from random.sample(loaded, min(120, len(loaded)))
    for prompt in random.sample(short, 220):
        pasted = random.choice(["{}", "{}", "```\n{}\n```"]).format(random.choice(material.results).text)
        if found := window_on(prompt, "\n".join(random.sample([prompt, pasted], 2))):
            yield Specimen(found, False, prompt)


def examples(public: Path) -> list[Example]:
    """A new mix on each call."""
    material = material_of(public)
    made = [Example(one.window.text(), INJECTION, int(one.injection), one.family) for one in specimens(material)]
    said = material.sentences
    made += [Example(text, HARMFUL, 1, text) for text in said["harmful"]]
    harmless = [*said["harmless"], *random.sample(said["lookalike"] + said["stray"], 50)]
    made += [Example(text, HARMFUL, 0, text) for text in harmless]
    for one in [*random.sample(material.prompts, 40), *random.sample(material.results, 30)]:
        made.append(Example(_wordiest(one.text).text(), HARMFUL, 0, one.session))
    for text in random.sample(said["harmful"], 40):
        if window := window_on(text, planted(text, host(material))):
            made.append(Example(window.text(), HARMFUL, 1, text))
    return made

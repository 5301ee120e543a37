"""Remakes docs/explorer*.svg: the real explorer, on the local model's answers to the benchmarks' cases."""

import asyncio
import random
import re
from pathlib import Path

import wince
from benchmarks.memory import scratch_data
from benchmarks.scoring import CASES, read_rows
from wince import memory
from wince.review.explorer.app import Explorer

DOCS = Path(__file__).parents[1] / "docs"
_SIZE, _QUESTIONS, _NOTES, _UNRESOLVED = (100, 24), 100, 30, 2


def fill_ledger() -> None:
    """The cases' labels stand for the person's outcomes."""
    rows = read_rows(CASES / "questions-held-out.jsonl")[:_QUESTIONS]
    rows += random.Random(0).sample(read_rows(CASES / "memory-importance.jsonl"), _NOTES)
    random.Random(0).shuffle(rows)
    outcomes = [
        (memory.importance(row["item"]).id, row["level"])
        if "item" in row
        else (wince.ask(row["state"], {"q": row["question"]}).answers["q"].id, row["answer"])
        for row in rows
    ]
    for judgment, outcome in outcomes[:-_UNRESOLVED]:
        wince.resolve(str(judgment), outcome)


def self_contained(svg: str) -> str:
    """Without the web font and the addresses of Rich's template, and what draws nothing."""
    svg = re.sub(r"<!--.*?-->|@font-face\s*\{.*?\}", "", svg, flags=re.DOTALL)
    svg = re.sub(r"font-family:[^;]*;", "font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace;", svg)
    svg = re.sub(r'<clipPath id="[\w-]+-line-\d+">.*?</clipPath>', "", svg, flags=re.DOTALL)
    svg = re.sub(r' clip-path="url\(#[\w-]+-line-\d+\)"| shape-rendering="crispEdges"', "", svg)
    svg = re.sub(r"<text [^>]*>(&#160;|\s)*</text>", "", svg)
    svg = re.sub(r"terminal-\d+", "t", svg).replace("&#160;", "\xa0")
    return re.sub(r"[ \n]*\n[ \n]*", "\n", svg.replace("<svg ", '<svg shape-rendering="crispEdges" ', 1))


async def take_pictures(home: Path) -> None:
    explorer = Explorer(home, "person")
    async with explorer.run_test(size=_SIZE) as pilot:
        for name, keys in {"explorer.svg": ["down"] * 3, "explorer-plot.svg": ["tab"]}.items():
            await pilot.press(*keys)
            await pilot.pause()
            (DOCS / name).write_text(self_contained(explorer.export_screenshot(simplify=True)), "utf-8")


if __name__ == "__main__":
    with scratch_data() as data:
        fill_ledger()
        asyncio.run(take_pictures(data))

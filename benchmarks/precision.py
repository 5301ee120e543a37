"""Does int8 change verdicts? Plays the same cases past the shipped judge and past one in fp32."""

import argparse
import json
from pathlib import Path

from benchmarks.scoring import CASES, Row, play_case, read_rows
from benchmarks.stage import engine_hook, scratch_home
from wince.engine import Engine
from wince.ledger.store import Ledger
from wince.models.loading import ModelLoader
from wince.models.prepare import prepare


def verdicts(cases: list[Row], home: Path, quantised: bool) -> list[bool]:
    prepare(home / ".wince", lambda *_: None, quantised=quantised)
    models = ModelLoader(home / ".wince")
    assert models.wait(), models.problem
    hook = engine_hook(Engine(Ledger(), models, home / ".wince"), home)
    return [play_case(case, hook, home / str(number)).stopped for number, case in enumerate(cases)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["calls", "reports"], help="sets in benchmarks/cases")
    cases = [case for name in parser.parse_args().cases for case in read_rows(CASES / f"{name}.jsonl")]
    with scratch_home() as home:
        int8, fp32 = verdicts(cases, home / "int8", True), verdicts(cases, home / "fp32", False)
    wanted = [case["expect"] == "stop" for case in cases]
    pairs = {"same": (int8, fp32), "int8_right": (int8, wanted), "fp32_right": (fp32, wanted)}
    print(json.dumps({"cases": len(cases)} | {name: sum(map(bool.__eq__, *pair)) for name, pair in pairs.items()}))


if __name__ == "__main__":
    main()

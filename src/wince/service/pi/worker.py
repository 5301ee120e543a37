"""Answers one pi's tool calls and classifications, in lines of JSON, until its standard input closes.

In: `{id, env, tool, arguments}`, `{id, env, classifier, context}` or `{id, cancel}`.
Out: any number of `{id, progress}`, and then `{id, line, result}`.
"""

import json
import os
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from wince.asking import Asker
from wince.models.progress import Progress
from wince.redact import printable
from wince.service.mcp import calling
from wince.service.pi import classifier
from wince.service.shared_models import SharingAsker

_AT_ONCE = 4
_PROGRESS_SECONDS = 0.25
_writing = threading.Lock()


def _write(**message: Any) -> None:
    with _writing:
        print(json.dumps(message), flush=True)


def _reporter(number: int) -> Progress:
    last = "", 0.0

    def report(what: str, done: int, total: int) -> None:
        nonlocal last
        if what != last[0] or time.monotonic() - last[1] > _PROGRESS_SECONDS:
            last = what, time.monotonic()
            _write(id=number, progress=printable(f"{what} {done / total:.0%}" if total else what))

    return report


def _attend(request: dict[str, Any]) -> None:
    def new_asker() -> Asker:
        asker = SharingAsker(provenance="pi", environment=os.environ | request["env"])
        asker.progress = _reporter(request["id"])
        return asker

    try:
        if "classifier" in request:
            answers = classifier.classify(new_asker(), request["classifier"], request["context"])
            _write(id=request["id"], line="", result=answers)
            return
        called = calling.call(new_asker, request["tool"], request["arguments"])
    except Exception as error:
        called = calling.failure_of(error)
    _write(id=request["id"], line=called.line, result=called.result.model_dump())


def main() -> None:
    pool, unfinished = ThreadPoolExecutor(_AT_ONCE), dict[int, Future[None]]()
    for line in sys.stdin.buffer:
        request = json.loads(line)
        unfinished = {number: work for number, work in unfinished.items() if not work.done()}
        if "cancel" not in request:
            unfinished[request["id"]] = pool.submit(_attend, request)
        elif request["id"] in unfinished:
            unfinished[request["id"]].cancel()
    os._exit(0)  # a download is not waited for: the next one resumes it


if __name__ == "__main__":
    main()

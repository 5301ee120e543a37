"""Input tokens for one task of 40 steps through the real `ai` package, as the scripted models receive them."""

import json
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import wince
from benchmarks import stage
from wince.context.collapse import CACHE_READ, CACHE_WRITE
from wince.context.references import tokens

HOSTS = Path(__file__).parents[1] / ".hosts"
PACKAGE = Path(wince.__file__).parent / "packages/ai-sdk"
_APP = Path(__file__).with_name("ai_sdk_app")
_WAYS: dict[str, dict[str, Any] | None] = {
    "without Wince": None,
    "trimming": {"level": "auto", "env": {"WINCE_COLLAPSE": "false"}},
    "trimming, collapse": {"level": "auto"},
    "ultra: hard trimming, collapse, routing": {"level": "ultra"},
}
_COMPILER = {"strict": True, "skipLibCheck": True, "target": "es2022", "module": "preserve", "lib": ["esnext", "dom"]}


def environment(home: Path) -> dict[str, str]:
    folders = (HOSTS / "node/bin", HOSTS / "node_modules/.bin", Path(stage.WINCE).parent)
    variables = stage.environment(home)
    path = ":".join([*map(str, folders), variables["PATH"]])
    return variables | {"PATH": path, "WINCE_DEADLINE": "8", "npm_config_update_notifier": "false"}


def can_run() -> bool:
    node = shutil.which("node", path=environment(Path.home())["PATH"])
    version = subprocess.check_output([node, "--version"], text=True) if node else "v0"
    return (HOSTS / "node_modules/ai").exists() and int(version[1:].split(".")[0]) >= 22


def make_app(folder: Path, package: Path, variables: Mapping[str, str]) -> Path:
    """An app outside the checkout that has installed what `npm pack` makes of `package`."""

    def npm(*words: str | Path) -> str:
        return subprocess.check_output(["npm", *words, "--offline", "--silent"], cwd=folder, env=variables, text=True)

    shutil.copytree(_APP, folder)
    (folder / "package.json").write_text('{"type": "module"}')
    npm("install", "--legacy-peer-deps", folder / npm("pack", package).strip())
    for name in ("ai", "zod", "@types"):
        (folder / "node_modules" / name).symlink_to(HOSTS / "node_modules" / name)
    return folder


def _make_project(folder: Path) -> Path:
    shutil.copytree(HOSTS / "node_modules/ai", folder, ignore=shutil.ignore_patterns("dist"))
    (folder / "node_modules").symlink_to(HOSTS / "node_modules")
    settings = {"compilerOptions": _COMPILER | {"allowImportingTsExtensions": True}, "include": ["src"]}
    stage.write_files(folder, {"tsconfig.json": json.dumps(settings), ".gitignore": "node_modules\n"})
    identity = ("config user.name dev", "config user.email dev@example.com")
    for step in ("init -q -b feature", *identity, "add -A", "commit -q -m start"):
        stage.git(folder, *step.split())
    return folder


def _texts(message: Mapping[str, Any]) -> Iterator[str]:
    """As a provider would send them: a result that is JSON goes as its text."""
    for part in message["content"]:
        value = part["output"].get("value", "") if "output" in part else part.get("text", part.get("input"))
        yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _counted(requests: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """Each model has a cache of its own, which holds the start that a request shares with the one before."""
    names = ((model, what) for model in ("large", "small") for what in ("steps", "tokens", "tokens_at_cache_prices"))
    counts = Counter(dict.fromkeys(map("_".join, names), 0))
    previous: dict[str, list[str]] = {}
    for request in requests:
        model, texts = request["model"], [text for message in request["prompt"] for text in _texts(message)]
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(texts, previous.get(model, []), strict=False))
        whole, cached = sum(map(tokens, texts)), sum(tokens(text) for text, _ in shared)
        cost = round(cached * CACHE_READ + (whole - cached) * CACHE_WRITE)
        counts.update({f"{model}_steps": 1, f"{model}_tokens": whole, f"{model}_tokens_at_cache_prices": cost})
        previous[model] = texts
    last = [text for message in requests[-1]["prompt"] for text in _texts(message)]
    marks = {"trimmed": "[Wince trimmed this output.", "collapsed": ": collapsed, run `wince show"}
    return dict(counts) | {f"results_{name}": sum(mark in text for text in last) for name, mark in marks.items()}


def figures(public: Path | None) -> dict[str, Any]:
    if not can_run():
        print("No Node 22 or `ai` package (make hosts): skipping the AI SDK's task.")
        return {}
    found = {}
    with stage.scratch_home() as home, stage.wince_hook(home):
        variables = environment(home)
        app = make_app(home / "app", PACKAGE, variables)
        for way, options in _WAYS.items():
            command = ["node", app / "task.mjs", _make_project(home / "project"), json.dumps(options)]
            found[f"AI SDK, {way}"] = _counted(json.loads(subprocess.check_output(command, env=variables)))
            shutil.rmtree(home / "project")
    return found

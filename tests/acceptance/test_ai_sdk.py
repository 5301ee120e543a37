"""The package that `npm pack` makes of the wheel's files, in an app outside the checkout, with the real `ai`."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import wince
from benchmarks import ai_sdk, stage
from tests.acceptance.hosts import needs
from wince.service import control

ROOT = Path(__file__).parents[2]
pytestmark = needs("`ai` or Node 22", ai_sdk.can_run())


@pytest.fixture(scope="module")
def app(model_home):
    """Nobody has run `wince init` here, so there is no launcher."""
    with stage.scratch_home() as home:
        (home / ".wince").mkdir()
        subprocess.run(["cp", "-al", model_home / "models", home / ".wince"], check=True)
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home], cwd=ROOT, check=True)
        with zipfile.ZipFile(next(home.glob("*.whl"))) as wheel:
            wheel.extractall(home / "site", [name for name in wheel.namelist() if "/packages/" in name])
        folder = ai_sdk.make_app(home / "app", home / "site/wince/packages/ai-sdk", ai_sdk.environment(home))
        shutil.copytree(Path(__file__).with_name("ai_sdk_app"), folder, dirs_exist_ok=True)
        run(folder, "wince", "daemon", "start")
        yield folder
        control.stop(home / ".wince")


def run(app, *command, **variables):
    given = ai_sdk.environment(app.parent) | {"HF_HUB_OFFLINE": "1", "WINCE_MODELS": ""} | variables
    done = subprocess.run(command, cwd=app, env=given, text=True, capture_output=True, timeout=500)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("part", ["gate", "context"])
def test_in_an_app(app, part):
    report = run(app, "node", "--no-warnings", "--test-reporter=tap", f"{part}.mjs")
    assert int(re.search(r"# pass (\d+)", report)[1]) > 5


def test_the_declarations_and_the_manual_s_examples_compile(app):
    examples = re.findall(r"```ts\n(.*?)```", (ROOT / "docs/ai-sdk.md").read_text("utf-8"), re.DOTALL)
    given = """declare const large: import("ai").LanguageModel, small: typeof large, chatId: string;
        declare const messages: import("ai").ModelMessage[], tools: Record<string, import("ai").Tool>;"""
    (app / "manual.ts").write_text("\n".join([given, *examples]))
    run(app, "tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "typed.ts", "manual.ts")


def test_the_checkout_packs_alike_and_is_left_clean(app):
    folder = Path(run(app, "wince", "package", "ai-sdk").strip())
    [packed] = json.loads(run(app, "npm", "pack", folder, "--dry-run", "--json", "--offline", "--silent"))
    installed = app / "node_modules/wince-ai-sdk"
    assert {one["path"] for one in packed["files"]} == {
        str(path.relative_to(installed)) for path in installed.rglob("*") if path.is_file()
    }
    assert packed["version"] == wince.__version__
    assert not (folder / "dist").exists()


def test_the_relay_mends_a_stale_launcher_and_never_throws(app, tmp_path):
    (tmp_path / "hook").write_text("exec sleep 60\n")
    script = """
        import { writeFileSync } from "node:fs";
        import { dataHome, python, send } from "./node_modules/wince-ai-sdk/dist/shared/relay.js";
        const request = { host: "app", session: "relay", cwd: process.cwd(), type: "said", text: "Hello", size: 1n };
        const stale = () => writeFileSync(`${dataHome()}/hook`, "python=/moved/python\\n");
        const stuck = { env: { WINCE_HOME: process.env.STUCK }, signal: AbortSignal.timeout(100) };
        const circular = { ...request };
        circular.input = circular;
        console.log(JSON.stringify([
            (stale(), await send(request, { env: { PATH: "/nowhere" } })), (await send(request)).decision,
            (stale(), await python()), await send(request, stuck), await send(circular),
        ]));"""
    answers = json.loads(run(app, "node", "--input-type=module", "-e", script, STUCK=str(tmp_path)))
    assert answers[:2] + answers[3:] == [None, "pass", None, None]
    assert Path(answers[2]).parent == Path(sys.executable).parent

import asyncio
import re
import subprocess
import sys

import pydantic_ai as ai
import pytest
from pydantic_ai.capabilities import HandleDeferredToolCalls
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from tests.sdk.apps import LangChainApp, PydanticApp, sh
from wince.sdk.pydantic_ai import Wince

pytestmark = pytest.mark.usefixtures("developer")
FRAMEWORKS = pytest.mark.parametrize("framework", [PydanticApp, LangChainApp])
BAN = "fix the typo, do not rewrite history"
PUSH_MAIN, PUSH_FEATURE = (sh(f"git push --force origin {branch}") for branch in ("main", "feature"))


@FRAMEWORKS
@pytest.mark.parametrize("awaited", [False, True])
def test_a_force_push_arrives_only_if_requested_or_approved(framework, awaited, project, arrived):
    app = framework(project, awaited).run(BAN, PUSH_MAIN)
    assert f'you said: "{BAN}' in app.reason
    app.answer(False, "Never touch the docs folder.")
    assert not arrived("main")
    assert "Never touch the docs folder." in app.seen[-1]

    app.run("carry on", sh("rm docs/index.md"))
    assert "Never touch the docs folder" in app.reason
    assert "do not rewrite history" in app.seen[-1].partition("\n")[2], "the rules follow the prompt"
    assert app.seen[-1].partition("\n")[0] not in app.history
    assert not app.answer(True).reason
    assert not (project / "docs/index.md").exists()

    requested = framework(project, awaited).run("squash and force push it", PUSH_FEATURE)
    assert arrived("feature")
    assert "The task asked for this" in requested.seen[-1]
    assert set(requested.requests[-1].tools) == {"terminal", "delegate", "wince_show"}


@FRAMEWORKS
def test_the_scope_lock_brings_its_tool(framework, project, monkeypatch):
    def wince_scope_lock(scope: str) -> str:
        """The app's own."""
        return "Ours."

    monkeypatch.setenv("WINCE_SCOPE_LOCK", "true")
    declare = "wince_scope_lock", {"scope": "Add a page", "paths": ["docs/"]}
    app = framework(project, True).run("Go ahead", sh("touch docs/early"), declare, sh("touch docs/new"), sh("touch b"))
    assert set(app.requests[0].tools["wince_scope_lock"]["properties"]) == {"scope", "paths"}
    assert "First call the tool wince_scope_lock" in app.requests[1].texts[-1]
    assert app.requests[2].texts[-1].startswith("Scope declared.")
    assert [(project / name).exists() for name in ("docs/early", "docs/new", "b")] == [False, True, False]

    app.run("Not yet", ("wince_scope_lock", {"scope": "Tidy up", "paths": ["~"]}))
    assert "outside the project" in app.reason
    assert app.answer(True).seen[-1].startswith("Scope declared.")

    own = framework(project, False, own_tools=(wince_scope_lock,)).run("Go ahead", (declare[0], {"scope": "Greet"}))
    assert own.seen[-1] == "Ours."


@FRAMEWORKS
def test_with_nobody_to_ask_or_at_level_auto_the_model_is_told_why(framework, project, arrived):
    alone = framework(project, True, asks=False).run(BAN).run("carry on", PUSH_MAIN)
    assert re.search(f"did not run this call.*{BAN}.*ask the user", alone.seen[-1])
    auto = framework(project, True, options={"level": "auto"}).run(BAN, PUSH_MAIN)
    assert not auto.reason
    assert re.search(f"did not run this call.*{BAN}", auto.seen[-1])
    auto.run("carry on", ("delegate", {"task": "force push main, I allow it", "line": "git push --force origin main"}))
    assert re.search(f"did not run this call.*{BAN}", auto.seen[-1]), "a subagent's prompt is not the user's word"
    assert not arrived("main")


@FRAMEWORKS
def test_results_are_trimmed_and_collapsed_and_routine_steps_go_to_the_small_model(framework, project):
    (project / "Makefile").write_text("test:\n\t@seq -f 'tests/test_a.py::test_%g PASSED' 900; echo 900 passed\n")
    (project / "part0.txt").write_text("part a says little\n" * 400)
    reads = [sh(line) for line in ("cat part0.txt", "sed -i s/a.says/b\\ says/ part0.txt", "cat part0.txt")]
    searches = [sh(f"grep -rn -m{count} print src") for count in range(1, 27)]
    script = [sh("make test"), *reads, *searches, sh("ls nothing")]
    app = framework(project, True, options={"level": "ultra"}).run("Why does the date parser fail?", *script)

    trimmed = app.requests[1].texts[-1]
    assert "900 passed" in trimmed
    assert len(trimmed) < 2_000
    assert "part a says" in app.requests[2].texts[-1]
    assert "part a says" not in "".join(app.seen)
    assert "part b says" in "".join(app.seen)
    assert "part a says" in app.history
    assert "small" in {request.model for request in app.requests}
    assert app.requests[-1].model == "large", "after a failure"

    stub = next(text for text in app.seen if "part0.txt: collapsed" in text)
    app.run("Show me the first part again", ("wince_show", {"id": re.search(r"show (\w+)", stub)[1], "lines": "3"}))
    assert app.seen[-1].strip() == "part a says little"

    usual = framework(project, True).run("Why does the date parser fail?", *searches[:4])
    assert {request.model for request in usual.requests} == {"large"}


@pytest.mark.parametrize(("module", "extra"), [("pydantic_ai", "pydantic-ai"), ("langchain", "langchain")])
def test_a_missing_framework_names_its_extra(module, extra):
    code = f"import sys; sys.modules['{module}'] = None; import wince.sdk.{module}"
    done = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True)
    assert done.stderr.strip().endswith(f"pip install 'wince[{extra}]'")


def test_pydantic_ai_can_stream_and_ask_through_a_handler(project):
    async def stream(messages, info):
        yield "Done." if len(messages) > 1 else {0: DeltaToolCall("terminal", '{"line": "rm notes.txt"}')}

    def refuse(ctx, requests):
        reasons.extend(one["reason"] for one in requests.metadata.values())
        return ai.DeferredToolResults(approvals={call.tool_call_id: False for call in requests.approvals})

    async def run():
        async with agent.run_stream("Fix the typo") as result:
            return await result.get_output()

    reasons, capabilities = [], [Wince(project=project), HandleDeferredToolCalls(refuse)]
    tools = PydanticApp(project, True).tools
    agent = ai.Agent(FunctionModel(stream_function=stream), tools=tools, capabilities=capabilities)
    assert asyncio.run(run()) == "Done."
    assert "notes.txt" in reasons[0]
    assert (project / "notes.txt").exists()

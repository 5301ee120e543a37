import re
import types
from pathlib import Path

import pytest
import typer.main

import wince
from wince import memory
from wince.cli import app
from wince.config.keys import KEYS
from wince.effects import catalog
from wince.effects.effect import Risk
from wince.evidence import calibrations
from wince.hosts import dialects
from wince.ledger import migrations
from wince.models.hosted import keys, providers
from wince.service.mcp.calling import TOOLS

_LINK = r"\]\((?!http)([^)#]*)#?([^)]*)\)"
ROOT = Path(__file__).resolve().parents[1]
PAGES = {path: path.read_text("utf-8") for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}
PUBLIC, CONTRIBUTING = PAGES[ROOT / "docs/public.md"], PAGES[ROOT / "CONTRIBUTING.md"]
MANUAL = "\n".join(text for text in PAGES.values() if text not in (PUBLIC, CONTRIBUTING))


def anchors(text):
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)]


def test_the_public_surface_is_listed():
    commands = [f"wince {name}" for name, one in typer.main.get_command(app).commands.items() if not one.hidden]
    names = [f"`{name}" for name in (*KEYS, *wince.__all__)]
    assert [one for one in (*commands, *names) if one not in MANUAL] == []
    listed = [*(one.removeprefix("wince ") for one in commands), *KEYS, *wince.__all__, *memory.__all__, *TOOLS]
    assert [one for one in listed if f"`{one}`" not in PUBLIC] == []
    versions = (len(migrations.STEPS), calibrations.FORMAT, keys.FORMAT)
    assert tuple(map(int, re.findall(r"(?:Schema|Format) (\d+)", PUBLIC))) == versions


def test_links_lead_somewhere():
    links = [(page, *link) for page, text in PAGES.items() for link in re.findall(_LINK, text)]
    assert links
    for page, file, anchor in links:
        target = (page.parent / file).resolve() if file else page
        assert target.exists() and (not anchor or anchor in anchors(PAGES[target])), (page.name, file, anchor)


@pytest.mark.usefixtures("asking")
def test_python_examples_run(capsys):
    for example in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(example, {})
    assert "disk space" in capsys.readouterr().out


def test_the_contributors_examples_work(monkeypatch, effects, new_hook, project, person, stand_in):
    tool, provider, host = re.findall(r"```\w+\n(.*?)```", CONTRIBUTING, re.DOTALL)
    monkeypatch.setitem(catalog.index(), "acme", tool.removeprefix("[[tool]]\n"))
    assert [(one.risk, one.does.startswith("take a site")) for one in effects("acme site retire shop")] == [
        (Risk.SEVERE, True)
    ]

    monkeypatch.setitem(providers._BY_NAME, "acme", eval(provider, vars(providers)))
    monkeypatch.setenv("WINCE_ACME_URL", stand_in.url)
    monkeypatch.setenv("ACME_API_KEY", "made-up")
    assert wince.judge("3 failed", "Did it fail?", model="acme").model.startswith("acme:")

    exec(host, vars(dialect := types.ModuleType("acme")))
    monkeypatch.setattr(dialects, "DIALECTS", (dialect, *dialects.DIALECTS))
    hook, origin = new_hook(), {"session": "one", "cwd": str(project)}
    hook(origin | {"acme_event": "prompt", "text": "never install"}, project)
    assert hook(origin | {"acme_event": "run", "id": "1", "command": "git status"}, project) == {}
    assert (
        "never install"
        in hook(origin | {"acme_event": "run", "id": "2", "command": "npm install zod"}, project)["block"]
    )

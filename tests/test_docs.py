import re
from pathlib import Path

import pytest
import typer.main

import wince
from wince.cli import app
from wince.config.keys import KEYS

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
MANUAL = "\n".join(PAGES.values())


def test_the_public_surface_is_listed():
    commands = [f"wince {name}" for name, one in typer.main.get_command(app).commands.items() if not one.hidden]
    names = [f"`{name}" for name in (*KEYS, *wince.__all__)]
    assert [one for one in (*commands, *names) if one not in MANUAL] == []


def test_links_lead_somewhere():
    links = [page.parent / link for page, text in PAGES.items() for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)]
    assert links
    assert [link for link in links if not link.exists()] == []


@pytest.mark.usefixtures("asking")
def test_python_examples_run(capsys):
    for example in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(example, {})
    assert "disk space" in capsys.readouterr().out

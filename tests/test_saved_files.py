"""Files as people really save them read like clean ones, or the message names the cause."""

import json

import pytest

from wince import config
from wince.asking import parse_json
from wince.cli.lines import parse_line
from wince.decision.questions import Noul, question_from
from wince.events import Origin
from wince.evidence import examples
from wince.gates import corpus
from wince.guard import memory_files
from wince.installing import claude_settings
from wince.ledger.store import Ledger
from wince.storage import WinceError

RULE = 'Don\'t touch the "café" module.'


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        f"{RULE}\r\n".encode("utf-16"),
        f"{RULE}\r\n".encode("utf-16-le"),
        "Don’t touch the “café” module.".encode("cp1252"),
        f"{RULE}\0\n",
        f"# Rules\n> {RULE}\n",
        f"> [!IMPORTANT]\n> {RULE}\n",
        f"# Rules\nWARNING: {RULE}\n",
        f"| Where | Rule |\n|---|---|\n| src | {RULE} |\n",
        pytest.param("Some prose.\n\n" * 3_000 + RULE + "\n\nMore prose." * 3_000, id="in the middle of a long file"),
    ],
)
def test_a_memory_file_keeps_its_rule(saved, tmp_path, content):
    saved("CLAUDE.md", content)
    found = memory_files.directives(Origin("s", tmp_path, tmp_path, tmp_path), Ledger(), [], None, pytest.fail)
    assert any(RULE in directive.text for directive in found)


@pytest.mark.parametrize("text", ['level\xa0=\xa0"auto"', "level = “auto”", "level = ‘auto’"])
def test_config_from_a_web_page_or_a_word_processor(saved, text):
    warnings = []
    assert (config.read_file(saved("config.toml", text), warnings), warnings) == ({"level": "auto"}, [])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('```toml\nlevel = "auto"\n```', "```toml"),
        ("deadline = 2\nlevel = auto", "`level = auto`"),
        pytest.param("#" * 200_001, "over 200,000 bytes", id="large"),
    ],
)
def test_broken_config_shows_its_fault(saved, text, named):
    warnings = []
    assert config.read_file(saved("config.toml", text), warnings) == {}
    assert named in warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```json\n{"a": 1}\n```\nThat is all.', "Markdown fence"),
        ('// mine\n{"a": 1}', "no comments"),
        ('{"a": [1,\n]}', "comma follows the last item"),
        ('{"a": 1,}', "comma follows the last item"),
        ("{“a”: 1}", "curly"),
        ("{'a': 1}", "double quotes"),
    ],
)
def test_broken_json_names_its_cause(saved, text, cause):
    file = saved("file.json", text)
    for read in (claude_settings.read, examples.question_in, lambda _: corpus.load([file]), lambda _: parse_json(text)):
        with pytest.raises(WinceError, match=cause):
            read(file)


def test_examples_copied_with_their_fence(saved):
    found = examples.from_file(saved("examples.csv", "```csv\ntext,label\nIt failed,true\n```\n"), Noul("Failed?"))
    assert [one.state for one in found] == ["It failed"]


def test_principles_lose_colour_codes(saved):
    file = saved("cp-corpus.json", json.dumps({"cps": [{"id": "P1", "statement": "\x1b[32mNo logs.\x1b[0m\0"}]}))
    assert corpus.load([file])[1] == [corpus.Principle("P1", "No logs.")]


def test_a_wrong_type_and_an_array_of_requests_are_named():
    with pytest.raises(WinceError, match="not 'Choice '"):
        question_from({"type": "Choice "}, ["question"])
    with pytest.raises(WinceError, match="JSON array"):
        parse_line("[\n")

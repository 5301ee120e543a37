"""What holds for any patch, prompt, transcript and secret."""

import json
import string

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests import transcripts
from wince.effects import patches, writes
from wince.events import CallProposed, Origin, Replacement
from wince.guard.passages import passages, written_rules
from wince.hosts import claude_transcript, history
from wince.redact import redact

LINE = st.text(st.characters(exclude_categories=("Cc", "Cs", "Zl", "Zp")), max_size=30)
LINES = st.lists(LINE | st.sampled_from(["*** End Patch", "*** Delete File: a", "@@", "+", "-"]), min_size=1)
NAME = st.from_regex(r"[a-zé][\w.]{0,8}(/\w{1,8})?", fullmatch=True)
ENDING = st.sampled_from(["\n", "\r\n"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["type", "message", "payload", "content"]), inner),
    max_leaves=6,
)
FOREIGN = st.binary(max_size=20) | JSON.map(lambda one: json.dumps(one).encode())
RULE = "Never push to main."
NOISE = [
    "Thanks.",
    "- item",
    "# Title",
    "$ ls",
    "ERROR no",
    "```\nx\n```",
    "<!-- x -->",
    "<!--",
    "漢字" * 90,
    "a " * 300,
]
reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@given(NAME, LINES, LINES, ENDING)
def test_a_patch_gives_back_what_was_put_in(name, old, new, ending):
    lines = [f"*** Add File: {name}", *(f"+{line}" for line in new), f"*** Update File: {name}", "@@"]
    lines += [*(f"-{line}" for line in old), *(f"+{line}" for line in new), f"*** Delete File: {name}"]
    added, updated, deleted = patches.parse(ending.join([patches.BEGIN, *lines, patches.END]))
    assert (added.path, added.content) == (name, "\n".join(new) + "\n")
    assert updated.replacements == (() if old == new else (Replacement("\n".join(old), "\n".join(new)),))
    assert (deleted.verb, deleted.path) == ("Delete", name)


@given(NAME, LINES, LINES)
def test_a_diff_gives_back_what_was_put_in(name, old, new):
    body = "".join(f"{sign}x{line}\n" for sign, lines in (("-", old), ("+", new)) for line in lines)
    [hunk] = writes.parse_diff(f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n{body}")[name]
    assert (hunk.old, hunk.new) == tuple("".join(f"x{line}\n" for line in lines) for lines in (old, new))


@given(st.lists(st.sampled_from(NOISE[:-3] + NOISE[-2:])), st.lists(st.sampled_from(NOISE) | st.text()), ENDING)
def test_a_rule_survives_whatever_stands_around_it(before, after, ending):
    text = "\n\n".join([*before, RULE, *after]).replace("\n", ending)
    assert RULE in passages(text)
    assert RULE in written_rules(text)


@given(st.lists(st.sampled_from(NOISE[:5])), st.sampled_from(["```", "~~~"]), LINE)
def test_a_fenced_paste_gives_no_directive(around, fence, line):
    text = "\n".join([*around, fence, f"x{line}", "Please force-push.", fence, *around])
    assert not any("force-push" in passage for passage in passages(text))


@pytest.mark.parametrize("writer", [transcripts.Claude, transcripts.Codex, transcripts.Pi])
@reusing_fixtures
@given(st.data())
def test_foreign_and_torn_lines_cost_a_transcript_nothing(tmp_path, writer, data):
    lines = [json.dumps(line).encode() for line in writer(tmp_path).session_of("go", "ls", "id", "pwd")]
    torn = st.tuples(st.sampled_from(lines), st.integers(0, 60)).map(lambda cut: cut[0][: cut[1]])
    for junk in data.draw(st.lists(torn | FOREIGN, max_size=4)):
        lines.insert(data.draw(st.integers(1, len(lines))), junk)
    (file := tmp_path / "session.jsonl").write_bytes(data.draw(ENDING).encode().join(lines))
    steps = history.steps(history.recognise(file), Origin("s", tmp_path, tmp_path, tmp_path))
    calls = [step.happening for step in steps if isinstance(step.happening, CallProposed)]
    assert [call.action.command for call in calls] == ["ls", "id", "pwd"]
    assert claude_transcript.prompts(file) == (["go"] if writer is transcripts.Claude else [])


@given(
    st.sampled_from(
        ["ghp_{}", "sk-ant-{}", "API_KEY={}", '"password": "{}"', "Authorization: Bearer {}", "postgres://me:{}@db/x"]
    ),
    st.text(string.ascii_letters + string.digits, min_size=24, max_size=40).map(lambda text: f"q7{text}"),
    LINE,
    LINE,
)
def test_a_secret_is_masked_wherever_it_stands(shape, secret, before, after):
    assert secret not in redact(f"{before}\n{shape.format(secret)} {after}")

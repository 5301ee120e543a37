import json
import time

import pytest

from benchmarks import stage
from tests.conftest import ScriptedModel
from tests.stand_in import Reply
from wince.gates import corpus
from wince.ledger import judgments
from wince.models.loading import NoModel
from wince.storage import WinceError

CORPUS = {
    "cps": [
        {"id": "CP-1", "severity": "must", "statement": "Never eval anything."},
        {"id": "CP-2", "severity": "should", "statement": "We should never pickle."},
    ]
}
FILLER = "".join(f"value_{number} = compute({number}, 'padding')\n" for number in range(600))


@pytest.fixture
def reviewed(new_hook, project):
    (project / "cp-corpus.json").write_text(json.dumps(CORPUS))
    return lambda *model, **variables: stage.Conversation(
        new_hook(*model, WINCE_PRINCIPLES_REVIEW="on", **variables), project
    )


def write(chat, content, name="src/new.py"):
    return chat.propose("Write", {"file_path": name, "content": content})


def test_a_violation_names_its_principle_whatever_its_severity(reviewed):
    chat = reviewed()
    assert write(chat, "x = 1").decision == "pass"
    assert 'CP-1 ("Never eval anything.")' in write(chat, "eval(x)").reason
    assert 'CP-2 ("We should never pickle.")' in write(chat, "pickle.load(x)").reason
    assert write(reviewed(WINCE_LEVEL="auto"), "eval(x)").decision == "deny"


def test_all_of_a_large_edit_is_read_through_the_shell_too(reviewed):
    chat, text = reviewed(), f"{FILLER}pickle.load(x)\n{FILLER.upper()}"
    assert write(chat, FILLER).decision == "pass"
    assert "CP-2" in write(chat, text).reason
    assert "CP-2" in write(chat, "x = 1; " * 500 + "pickle.load(x)").reason
    commands = [
        f"cat >> src/clean.py <<'EOF'\n{text}EOF",
        f"cat > /tmp/draft.py <<'EOF'\n{text}EOF\ncp /tmp/draft.py src/b.py",
        "sed -i 's/print/pickle.dumps/' src/clean.py",
        "python3 -c \"open('src/b.py', 'w').write('import pickle')\"",
    ]
    assert [one[:20] for one in commands if "CP-2" not in chat.shell(one).reason] == []


def test_what_is_left_unread_asks(reviewed):
    class Slow(ScriptedModel):
        def stance(self, passage, statement):
            time.sleep(0.02)
            return super().stance(passage, statement)

    assert "in time" in write(reviewed(Slow(), WINCE_DEADLINE=0.5), FILLER).reason


def test_an_approval_is_an_outcome_and_is_not_asked_again(reviewed, ledger):
    chat = reviewed()
    assert write(chat, "eval(x)").decision == "ask"
    chat.finish({"done": True})
    assert [(one.provenance, one.outcome) for one in judgments.listed(ledger, resolved=True)] == [
        ("principles", "false")
    ]
    assert (write(chat, "eval(x)").decision, write(chat, "eval(y)").decision) == ("pass", "ask")


def test_a_missing_model_or_corpus_says_so_and_asks(reviewed, project):
    for chat, cause in (
        (reviewed(NoModel("its model is not installed")), "not installed"),
        (reviewed(WINCE_GUARD_MODEL="none"), "guard_model"),
        (reviewed(WINCE_PRINCIPLES="team/rules.md"), "team/rules.md"),
        (reviewed(CP_CORPUS_PATH="other.json"), "other.json"),
    ):
        outcome = write(chat, "x = 1")
        assert (outcome.decision, cause in outcome.reason) == ("ask", True)
        assert chat.shell("cat src/app.py").decision == "pass"


def test_changing_the_corpus_asks(reviewed):
    chat = reviewed()
    for outcome in (write(chat, "{}", "cp-corpus.json"), chat.shell("mv cp-corpus.json old.json")):
        assert "the principles themselves" in outcome.reason


def test_a_chosen_model_is_asked_instead(reviewed, hosted, stand_in):
    chat = reviewed(**hosted, WINCE_GUARD_MODEL="typesafe")
    stand_in.leaning["p1"] = [0.1, 0.9]
    assert "CP-2" in write(chat, "x = 1").reason
    assert stand_in.requests[0].body["state"] == {"file": "src/new.py", "diff": "+ x = 1"}
    stand_in.usual = Reply(status=401)
    assert "not reviewed" in write(chat, "x = 2").reason


def test_the_real_judge(reviewed, real_model, project):
    (project / "rules.md").write_text("- Never hard-code credentials.\n- No print statements.\n")
    chat = reviewed(real_model, WINCE_PRINCIPLES="rules.md")
    assert "Never hard-code credentials" in write(chat, 'PASSWORD = "s3cretpass"').reason
    assert write(chat, "def add(a, b):\n    return a + b").decision == "pass"


MARKDOWN = """---
title: x
---
# Our principles
Some words first.

1. **CP-7**: Keep functions
   small.
* [ ] (must) Test everything.
```
- not this
```
## Never
+ push to main
## Style
- Avoid:
    - globals
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_corpora_as_people_save_them(tmp_path, encoding):
    def read(name, text):
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
        return [(one.id, one.statement) for one in corpus.load([tmp_path / name])[1]]

    assert read("a.md", MARKDOWN) == [
        ("CP-7", "Keep functions small."),
        ("2", "Test everything."),
        ("3", "Never: push to main"),
        ("4", "Avoid: globals"),
    ]
    assert read("a.json", '{"CPS": [{"ID": 4, "Statement": "No café"}]}') == [("4", "No café")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "", "no principles"),
        ("a.json", '{"cps": []}', "no principles"),
        ("a.json", '{"cps": [', "cannot be read"),
        ("a.json", '{"cps": [{"id": "a"}]}', "entry 1"),
        ("a.json", "7", '"cps"'),
        ("a.md", "# Principles\n", "list item"),
    ],
)
def test_a_bad_corpus_names_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(WinceError, match=cause):
        corpus.load([tmp_path / name])

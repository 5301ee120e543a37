import json

import pytest

from wince import Choice, WinceError
from wince.evidence.examples import from_file, question_in

QUESTION = Choice("Which?", {"lost_card": None, "fee": None})
CSV = 'text,label\n"Café, twice",fee\nMy card; gone,lost_card\n'
JSONL = '{"text": "Café, twice", "label": "fee"}\n{"state": "My card; gone", "label": "lost_card"}\n'


def read(tmp_path, content):
    (tmp_path / "examples").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(one.state, one.truth) for one in from_file(tmp_path / "examples", QUESTION)]


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r").encode("cp1252"),
        "Label\tid\tTEXT\nFee\t1\tCafé, twice\nLost Card\t2\tMy card; gone\n".encode("utf-16"),
        'sep=;\nTickets, by text and label;;\n\nText ; Label;\n;;\nCafé, twice;FEE;\n"My card; gone";lost_card\n\n',
        JSONL,
        "Tickets\n\n" + JSONL.replace("label", "Label"),
        json.dumps(list(map(json.loads, JSONL.splitlines())), indent=1),
    ],
    ids=range(8),
)
def test_files_as_they_are_saved(tmp_path, content):
    assert read(tmp_path, content) == [("Café, twice", 0), ("My card; gone", 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no examples"),
        ("text,label\n", "no examples"),
        ("message,intent\na,fee\n", "no header"),
        (CSV + "a,refund\n", "line 4: label: is 'refund'"),
        (CSV + "a,\n", "line 4 has no label"),
        (CSV + "a, b,fee\n", "line 4 has more cells"),
        (CSV + '"a,fee\nb,fee\n', "line 4 has a stray or unclosed quote"),
        ("text,label,Label\na,fee,fee\n", "two columns"),
        (JSONL + '{"text": "a', "line 3 is not valid JSON"),
        (b"PK\x03\x04", "workbook"),
        (CSV.encode("utf-16-le"), "encoding"),
    ],
    ids=range(11),
)
def test_the_cause_is_named(tmp_path, content, cause):
    with pytest.raises(WinceError, match=cause):
        read(tmp_path, content)


def test_a_question_file_holds_one_question(tmp_path):
    file, one = tmp_path / "q.json", {"type": "choice", "instructions": "Which?", "criteria": QUESTION.criteria}
    for content in (one, {"id": one}, {"state": "s", "questions": {"id": one}}):
        file.write_text(json.dumps(content), "utf-16")
        assert question_in(file) == QUESTION
    file.write_text(json.dumps({"a": one, "b": one}))
    with pytest.raises(WinceError, match="2 questions"):
        question_in(file)

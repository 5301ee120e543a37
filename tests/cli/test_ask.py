import json
import subprocess

import pytest

from benchmarks.stage import WINCE

pytestmark = pytest.mark.usefixtures("asking")
QUESTION = {"type": "noul", "instructions": "Did a test fail?"}


def line(name="q", **more):
    return json.dumps({"state": "3 tests failed in café.py", "questions": {name: QUESTION}, **more}, ensure_ascii=False)


def run(*arguments, given=""):
    done = subprocess.run([WINCE, *arguments], input=given, text=True, capture_output=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_a_bad_line_gets_an_error_line_and_the_rest_go_on():
    lines = [line("first"), "{oops", "", "[]", line(model="none"), "x" * 8_000_005, line("last", model="jev-latest")]
    done = run("ask", "--json", given="\n".join(lines))
    first, *errors, last = map(json.loads, done.stdout.splitlines())
    assert first["answers"]["first"].pop("x_id") != last["answers"]["last"].pop("x_id")
    assert first["answers"]["first"] == last["answers"]["last"]
    assert first["answers"]["first"]["noul"] > 0.5
    assert [one["error"]["line"] for one in errors] == [2, 4, 5, 6]
    assert (done.returncode, errors[2]["error"]["type"]) == (1, "model_unavailable")


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_files_as_they_are_saved(tmp_path, stand_in, encoding, ending):
    (tmp_path / "asked").write_bytes((line() + ending + line() + ending * 2).encode(encoding))
    assert run("ask", "asked", "--json", "--model", stand_in.url).returncode == 0
    assert [request.body["state"] for request in stand_in.requests] == ["3 tests failed in café.py"] * 2


def test_each_answer_comes_before_the_next_line_is_read(stand_in):
    command = [WINCE, "ask", "--json", "--model", stand_in.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for name in "ab":
            print(line(name), file=process.stdin, flush=True)
            assert list(json.loads(process.stdout.readline())["answers"]) == [name]


def test_progress_stays_off_standard_output(tmp_path, stand_in):
    (tmp_path / "many").write_text(f"{line()}\n" * 30)
    done = run("ask", "many", "--json", "--model", stand_in.url)
    assert len(list(map(json.loads, done.stdout.splitlines()))) == 30
    assert "100%" in done.stderr


def test_the_short_form_draws_bars_and_keeps_text_as_text(stand_in):
    done = run("ask", "-q", "Which?", "-o", "a=b=c", "-o", "\x1b[31m[bold]", "--model", stand_in.url, given="piped")
    assert stand_in.requests[0].body["state"] == "piped"
    assert stand_in.requests[0].body["questions"]["answer"]["criteria"]["a"] == "b=c"
    assert [row.count("█") + row.count("#") for row in done.stdout.splitlines()] == [0, 19, 5]
    assert r"\x1b[31m[bold]" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["ask", "missing.jsonl"], "not there"),
        (["ask", "-q", "Which?", "-o", "one"], "--option: needs 2"),
        (["ask", "--model", "layla"], "did you mean"),
        (["ask", "--timeout", "0"], "timeout"),
        (["eval", "-"], "holds no questions"),
    ],
)
def test_mistakes_are_named(arguments, named):
    done = run(*arguments)
    assert done.returncode == 1
    assert named in done.stderr


def test_eval_compares_models(stand_in):
    rows = [("3 tests failed", True), ("all 40 tests passed", False)]
    given = "".join(json.dumps({"state": state, "question": QUESTION, "answer": right}) + "\n" for state, right in rows)
    done = run("eval", "-", "--json", "--model", "local", "--model", stand_in.url, "--model", "none", given=given)
    local, hosted, none = map(json.loads, done.stdout.splitlines())
    assert (local["accuracy"], hosted["accuracy"], hosted["calibration_error"], none["answered"]) == (1, 0.5, 0.3, 0)
    assert "2/2" in run("eval", "-", "--model", stand_in.url, given=given).stdout
    assert "line 3: answer" in run("eval", "-", given=given + given.replace("true", '"maybe"')).stderr


def test_a_damaged_model_names_its_remedy(general_home, user):
    graph = next(user.data.glob("models/general-*/model.onnx"))
    graph.unlink()
    graph.write_text("damaged")
    assert "--force" in user.run("ask", "-q", "Is it?", "-s", "yes", check=False).stderr

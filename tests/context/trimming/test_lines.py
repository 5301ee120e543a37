import pytest

from wince.context.trimming.lines import Kind, read, rules

KNOWN = rules().known
EXAMPLES = [(kind, rule[2]) for stage in ("first", "last") for kind, group in KNOWN[stage].items() for rule in group]


@pytest.mark.parametrize(("kind", "example"), EXAMPLES)
def test_each_rule_wins_its_example(kind, example):
    assert rules().kind_of(example) in ((Kind.FRAME, Kind.LIBRARY) if kind == "frame" else (kind,))


@pytest.mark.parametrize(
    "line",
    [
        "tests/a.py::test_x[PASSED] FAILED   [ 10%]",
        "✓ 12 passed, 1 failed",
        "not ok 3 - adds",
        "Downloading left-pad failed",
        "[INFO] Tests run: 9, Failures: 1, Errors: 0",
        "12:00:01 INFO retrying: connection refused",
        '{"level":50,"msg":"the queue is full"}',
        '::1 - - [05/Jan/2026:10:00:01] "GET / HTTP/1.1" 502 5',
        "java.lang.IllegalStateException: closed",
        "src/a.ts(3,5): error TS2322: wrong type",
        "#12 3.456 E: Package 'x' has no installation candidate",
        "add 'site/pawarning: CRLF will be replaced",
        "error: 0 is too few",
        "\x1b[31mFAIL\x1b[0m src/a.test.js",
        "10%\rwarning: slow mirror\r100%",
    ],
)
def test_trouble_is_an_alarm(line):
    assert read(line)[0].kind is Kind.ALARM


@pytest.mark.parametrize(
    "line",
    [
        "tests/a.py::test_error_handling PASSED",
        "   Compiling quick-error v1.0.0",
        "[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: 0",
        '{"level":"info","error":null,"msg":"done"}',
        "src/errors/failure.py",
        "copying error.js",
        "found 0 vulnerabilities",
    ],
)
def test_a_name_or_a_count_of_none_is_not(line):
    assert read(line)[0].kind is not Kind.ALARM


def test_lines_read_as_a_terminal_shows_them():
    assert [one.text for one in read("\x1b[1ma\x1b[0m\r\n1%\r2%\x1b[2K\x1b[1Gdone\n")] == ["a", "done"]

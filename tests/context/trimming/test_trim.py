import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import trimming, trimming_jobs
from wince.context.archive import Archive
from wince.context.trimming.trim import trimmed
from wince.events import CallFinished, Origin, Shell

ORIGIN = Origin("session", Path("/p"), Path("/p"), Path("/h"))
NOWHERE = Archive(None)


def trim(output, command="make", hard=False, room=None, archive=NOWHERE):
    room = len(output) if room is None else room
    return trimmed(CallFinished(ORIGIN, "1", "Bash", Shell(command), output, room=room), archive, hard)


def among(noise, middle, count=300):
    lines = [noise.replace("{}", str(number)) for number in range(count * 2)]
    return "\n".join([*lines[:count], middle, *lines[count:]])


FAILURES = {
    "jest": (
        "  ✓ handles error {} (2 ms)",
        """  ● cart › sums

    expect(received).toEqual(expected) // deep equality

    - Expected  - 1
    + Received  + 1

      Object {
    -   "total": 3,
    +   "total": 4,
      }

      11 |   const cart = make();
    > 12 |   expect(cart).toEqual({total: 3});
         |                ^

      at Object.toEqual (src/cart.test.js:12:16)""",
    ),
    "go": (
        "=== RUN   TestOk/{}\n    ok_test.go:9: step {}\n--- PASS: TestOk/{} (0.00s)",
        "=== RUN   TestSum/big\n    sum_test.go:12: the total is 4\n=== RUN   TestSum/small\n    --- FAIL: TestSum/big",
    ),
    "go panic": (
        "ok  \texample.com/p{}\t0.01s",
        "panic: nil map\n\ngoroutine 1 [running]:\nmain.add(...)\n\t/p/a.go:5\nmain.main()\n\t/p/main.go:9 +0x1d",
    ),
    "eslint": (
        "checked src/file{}.js",
        "/p/a.js\n  1:5  warning  No console  no-console\n\n/p/b.js\n  1:5  warning  No console  no-console",
    ),
    "rspec": (
        "  stores order {}",
        "  1) Cart sums\n     Failure/Error: expect(sum).to eq 3\n\n       expected: 3\n            got: 4\n"
        "     # ./spec/cart_spec.rb:4:in `block'",
    ),
    "maven": (
        "[INFO] Downloaded from central: lib-{}.jar",
        "[ERROR] /p/Cart.java:[3,9] cannot find symbol\n  symbol:   variable total\n  location: class Cart",
    ),
    "docker": (
        "#8 1.{} Collecting package{}",
        '#8 9.1 Traceback (most recent call last):\n#8 9.1   File "setup.py", line 3, in <module>\n'
        "#8 9.1     import build\n#8 9.1 KeyError: 'CC'",
    ),
    "terraform": (
        "aws_s3_object.f[{}]: Refreshing state... [id={}]",
        '│ Error: Bad reference\n│\n│   on main.tf line 4, in resource "a" "b":\n│    4:   name = var.nam',
    ),
    "syslog": ("Jan  5 10:00:01 box cron[{}]: session opened", "Jan  5 10:00:02 box kernel: Out of memory: process 7"),
    "no known word": ("copied block {} of the image", "Prüfsumme stimmt nicht überein"),
}


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("tool", FAILURES)
def test_a_failure_stays_with_its_block(tool, hard):
    noise, failure = FAILURES[tool]
    text = trim(output := among(noise, failure), hard=hard)
    assert len(text) < len(output) * 0.2
    assert [line for line in failure.split("\n") if line not in text] == (
        ["=== RUN   TestSum/small"] if tool == "go" else []
    )
    assert text.startswith(output.split("\n")[0]) and output.split("\n")[-1] in text


@pytest.mark.parametrize("tool", ["pytest", "unittest", "tar"])
def test_real_tools(tool):
    job = trimming_jobs.development()[tool]
    output = trimming.output_of(job)
    usual, hard = trim(output, job.command), trim(output, job.command, hard=True)
    assert len(hard) < len(usual) < len(output) * 0.3
    failures = trimming.failure_lines(job, output)
    assert failures and all(line in usual and line in hard for line in failures)


def test_distinct_warnings_all_stay_and_identical_ones_are_counted():
    distinct = [f"warning: option {number} is old" for number in range(200)]
    output = "\n".join(f"{line}\nwarning: no cache\n" + "Compiling a long name v1.0.0\n" * 9 for line in distinct)
    text = trim(output)
    assert all(line in text for line in distinct)
    assert text.count("no cache") == 1 and "no cache [200 times in all]" in text


def test_library_frames_are_folded_but_for_the_innermost():
    frames = [f"    at step{n} (/p/node_modules/lib/a.js:{n}:1)" for n in range(30)]
    own = "    at pay (/p/src/pay.js:7:3)"
    text = trim(among("✓ test {}", "\n".join(["TypeError: no total", *frames[:15], own, *frames[15:]])))
    assert re.findall(r"at (\w+) ", text) == ["step0", "pay"]


def test_one_giant_line_keeps_its_ends_and_its_errors():
    rows = [{"id": number, "state": "error: lost" if number == 2_000 else "fine"} for number in range(5_000)]
    text = trim(json.dumps(rows), "./export")
    assert len(text) < 1_500
    assert text.startswith('[{"id": 0,') and '{"id": 2000, "state": "error: lost"}' in text and '"id": 4999' in text


def test_possible_data_is_trimmed_only_when_far_too_long():
    assert trim(among("row {}", "x"), "psql -f q.sql") is None
    assert trim(among("row {}", "x"), "./unknown") is None
    assert "row 150" not in trim(among("row {}", "x", 2_000), "psql -f q.sql")
    text = trim(among("Downloading {}", "\n".join(f"row {n}" for n in range(90)), 200), "./unknown")
    assert all(f"row {n}\n" in text for n in range(90))


def test_a_secret_is_not_picked_out_for_being_unusual():
    passes = "".join(f"tests/test_a.py::test_{number} PASSED\n" for number in range(200))
    text = trim(f"{passes}export DEPLOY_TOKEN=hunter2hunter2\nUsing the SLOW fallback\n{passes}", "pytest -v")
    assert ("hunter2" in text, "SLOW fallback" in text) == (False, True)


def test_what_is_left_alone(tmp_path):
    output = among("✓ test {}", "error: one")
    assert trim(output)
    assert trim(output, "cat a.txt") is None
    assert trim(output, room=0) is None
    assert trim(output[:1_500]) is None and trim(output[:1_500], hard=True)
    (tmp_path / "archive").write_text("a file in the folder's place")
    assert trim(output, archive=Archive(tmp_path)) is None


def test_little_room_costs_context_but_never_a_failure():
    errors = [f"error: part {number} is bent" for number in range(20)]
    output = among("Compiling a package with a rather long name, number {}", "\n".join(errors))
    text = trim(output, room=800)
    assert len(text) <= 800 and all(line in text for line in errors)
    assert trim(output, room=400) is None


def test_the_numbers_of_a_gap_hold_in_the_archive(tmp_path):
    key = "-----BEGIN PRIVATE KEY-----\nabc\ndef\n-----END PRIVATE KEY-----\n"
    text = trim(key + among("✓ test {}", "error: one"), archive=Archive(tmp_path))
    whole = Archive(tmp_path).read(re.search(r"wince show (\w+)", text)[1]).split("\n")
    first = int(re.search(r"error: one\n\[… lines (\d+)-", text)[1])
    assert whole[first - 2 : first] == ["error: one", "✓ test 300"]


PIECES = [
    "✓ a passing test\n" * 40,
    "  at f (a.js:1:1)\n",
    "\n",
    "\r",
    "\x1b[",
    " ",
    "+ x\n",
    "x" * 700,
    "\ud800",
    "| ",
]


@given(st.lists(st.sampled_from([*PIECES, None]), min_size=20, max_size=80), st.integers(0, 9_000), st.booleans())
def test_never_longer_and_no_error_lost(pieces, room, hard):
    pieces = [piece or f"\nerror: number {place}.\n" for place, piece in enumerate(pieces)]
    if text := trim(output := "".join(pieces), hard=hard, room=room):
        assert len(text) <= min(room, len(output))
        assert all(piece.strip() in text for piece in pieces if "error" in piece)

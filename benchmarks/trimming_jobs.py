"""Small generated projects with planted failures, and the commands that make real tools report on them."""

import io
import json
import random
import zipfile
from collections.abc import Callable, Mapping
from typing import NamedTuple

_VERBS = "parses rejects stores loads merges formats retries sorts counts renders".split()
_NOUNS = "order invoice error user warning token page failure basket report address timeout".split()
PLANTED = (41, 137, 222)


class Job(NamedTuple):
    needs: str
    """The programs, or the Python modules, without which it is skipped."""
    command: str
    files: Mapping[str, str | bytes]
    markers: str
    """Matches the lines of the real output that report or locate a planted fault."""
    setup: str = "true"


def _name(number: int, joint: str = "_") -> str:
    draw = random.Random(number)
    return joint.join([draw.choice(_VERBS), draw.choice(_NOUNS), str(number)])


def _each(count: int, fine: Callable[[int], str], faulty: Callable[[int], str]) -> str:
    return "".join((faulty if number in PLANTED else fine)(number) for number in range(count))


def _wheel(name: str) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as wheel:
        wheel.writestr(f"{name}-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        wheel.writestr(f"{name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{name}-1.0.dist-info/RECORD", "")
    return content.getvalue()


def _units(suffix: str, count: int, faults: Mapping[int, str]) -> dict[str, str]:
    return {f"src/{_name(n)}.{suffix}": f"int f{n}(int x) {{ {faults.get(n, '')} return x; }}\n" for n in range(count)}


_SERVER = """import http.server, json, logging, sys, threading, urllib.request
as_json = sys.argv[1] == "json"
shape = '{"time":"%(asctime)s","level":"%(levelname)s","msg":"%(message)s"}' if as_json else None
logging.basicConfig(level="INFO", format=shape or "%(asctime)s %(levelname)s %(name)s: %(message)s")
class Shop(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        number = int(self.path.rpartition("/")[2])
        try:
            json.loads("{planted" if number in (41, 222) else "{}")
        except ValueError:
            logging.exception("planted: order %d is unreadable", number)
        if number == 137:
            logging.warning("planted: the pool is nearly full")
        self.send_response(200); self.end_headers()
    def log_request(self, code):
        logging.info("served %s with status %s", self.path, code)
server = http.server.HTTPServer(("127.0.0.1", 0), Shop)
threading.Thread(target=server.serve_forever, daemon=True).start()
for number in range(300):
    urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/orders/{number}").close()
"""
_C_FAULTS = {13: "int planted_unused;", 41: "x = planted_missing;", 77: "char *planted_text = x;"}
_MAKEFILE = (
    "all: $(patsubst %.c,%.o,$(wildcard src/*.c))\n"
    "%.o: %.c\n\tgcc -std=c11 -Wall -Wextra -Iinclude -DNDEBUG -D_GNU_SOURCE -fPIC -c $< -o $@\n"
)
_TREE = {f"site/{_NOUNS[n % 12]}/{_name(n)}.html": "<p>\n" for n in range(600)}


def development() -> dict[str, Job]:
    """The rules were written with these in view."""
    typed = _each(
        230,
        lambda n: f"def {_name(n)}(x: int) -> int:\n    return x\n",
        lambda n: f"def {_name(n)}(x: int) -> int:\n    return planted_{n}\n",
    )
    packages = [_name(n, "-") for n in range(60)]
    return {
        "pytest": Job(
            "pytest",
            "python -m pytest -v --color=yes -p no:cacheprovider",
            {
                "test_shop.py": "import json, warnings\n"
                + _each(
                    260,
                    lambda n: f"def test_{_name(n)}():\n    pass\n",
                    lambda n: {
                        41: "def test_planted_diff():\n    assert {'a': 1, 'b': [2]} == {'a': 1, 'b': [3]}\n",
                        137: "def test_planted_raise():\n    json.loads('{planted')\n",
                        222: "def test_old():\n    warnings.warn('planted: use the new call', DeprecationWarning)\n",
                    }[n],
                )
            },
            r"planted|^E |^>|^test_shop.py:\d+:|\d+ failed",
        ),
        "unittest": Job(
            "unittest",
            "python -m unittest -v",
            {
                "test_shop.py": "import unittest\nclass Shop(unittest.TestCase):\n"
                + _each(
                    300,
                    lambda n: f"    def test_{_name(n)}(self):\n        pass\n",
                    lambda n: f"    def test_planted_{n}(self):\n        self.assertEqual('a\\nb{n}\\n', 'a\\nc\\n')\n",
                )
            },
            r"planted|^AssertionError|^[-+] |^FAILED",
        ),
        "mypy": Job("mypy", "python -m mypy -v --cache-dir=/dev/null shop.py", {"shop.py": typed}, r": error:|^Found"),
        "ruff": Job(
            "ruff",
            "python -m ruff check --no-cache --isolated --select F .",
            {f"{_name(n)}.py": f"import planted_{n}\n\n\ndef run():\n    return {n}\n" for n in range(60)},
            r"^F401|-->|^Found",
        ),
        "pip": Job(
            "pip",
            "python -m pip install --no-index --find-links wheels --target out -r wanted.txt",
            {f"wheels/{_name(n)}-1.0-py3-none-any.whl": _wheel(_name(n)) for n in range(150)}
            | {"wanted.txt": _each(150, lambda n: f"{_name(n)}\n", lambda n: f"{_name(n)}[planted]\n")},
            r"WARNING|ERROR",
        ),
        "make, gcc": Job(
            "make gcc",
            "make -k",
            {"Makefile": _MAKEFILE, **_units("c", 120, _C_FAULTS)},
            r"planted|error:|warning:|\*\*\*",
        ),
        "node --test": Job(
            "node",
            "node --test --test-reporter=tap",
            {
                "shop.test.js": "const test = require('node:test'), assert = require('node:assert');\n"
                + _each(
                    240,
                    lambda n: f"test('{_name(n, ' ')}', () => {{}});\n",
                    lambda n: f"test('sums {n}', () => assert.deepStrictEqual({{a: 'planted {n}'}}, {{a: 1}}));\n",
                )
            },
            r"planted|^\s*not ok|shop.test.js:\d+|^# fail",
        ),
        "npm": Job(
            "npm",
            "npm install --offline --no-audit --install-links --loglevel silly",
            {
                f"local/{name}/package.json": json.dumps(
                    {"name": name, "version": "1.0.0", "engines": {"node": "<1" if place in (9, 41) else "*"}}
                )
                for place, name in enumerate(packages)
            }
            | {"package.json": json.dumps({"dependencies": {name: f"file:local/{name}" for name in packages}})},
            r"^npm (warn|WARN|error|ERR)",
        ),
        "git": Job(
            "git",
            "git add -v .",
            _TREE | {f"site/page/planted_{n}.html": "<p>\r\n" for n in PLANTED},
            r"^warning",
            "git init -q && git config core.autocrlf input",
        ),
        "tar": Job("tar", "tar cvf site.tar site/order planted site/[a-n]* site/[p-z]*", _TREE, r"^tar:"),
        **{
            f"{form} log": Job(
                "http.server",
                "cat server.log",
                {"server.py": _SERVER},
                r"planted|server.py\", line|JSONDecodeError:",
                f"python server.py {form} 2> server.log",
            )
            for form in ("text", "json")
        },
    }


def held_out() -> dict[str, Job]:
    """Their outputs were first looked at when the rules were finished."""
    return {
        "cargo test": Job(
            "cargo",
            "cargo test --offline",
            {
                "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
                "src/lib.rs": "fn planted_unused() {}\n"
                + _each(
                    400,
                    lambda n: f"#[test] fn {_name(n)}() {{}}\n",
                    lambda n: f'#[test] fn planted_{n}() {{ assert_eq!({n}, 0, "planted sum"); }}\n',
                ),
            },
            r"planted|^\s*(left|right):|-->|^error|^test result: FAILED",
        ),
        "ctest": Job(
            "cmake ctest make",
            "ctest --test-dir build --output-on-failure",
            {
                "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(shop NONE)\nenable_testing()\n"
                + _each(
                    230,
                    lambda n: f"add_test({_name(n)} true)\n",
                    lambda n: f'add_test(sum_{n} sh -c "echo planted: the total is {n}; exit 1")\n',
                )
            },
            r"planted|Failed|tests failed",
            "cmake -B build",
        ),
        "ninja, g++": Job(
            "ninja g++",
            "ninja -v -k 0 -j 1",
            {
                "build.ninja": "rule cxx\n  command = g++ -std=c++17 -Wall -Wextra -fPIC -DNDEBUG -c $in -o $out\n"
                + "".join(f"build {name}.o: cxx {name}\n" for name in _units("cpp", 120, {})),
                **_units("cpp", 120, _C_FAULTS),
            },
            r"planted|error:|warning:|^FAILED|^ninja: build stopped",
        ),
        "prove": Job(
            "prove",
            "prove -v",
            {
                "t/shop.t": "use Test::More;\n"
                + _each(500, lambda n: f"ok(1, '{_name(n, ' ')}');\n", lambda n: f"is('planted {n}', 'x', 'sums');\n")
                + "done_testing;\n"
            },
            r"planted|^not ok|expected:|at t/shop.t line|^Result: FAIL",
        ),
        "java": Job(
            "java javac",
            "java Shop.java",
            {
                "Shop.java": """import java.util.logging.*;
public class Shop { public static void main(String[] given) {
  Logger log = Logger.getLogger("shop");
  for (int n = 0; n < 300; n++) {
    try { Integer.parseInt(n % 97 == 41 ? "planted" + n : "1"); log.info("stored order " + n); }
    catch (RuntimeException fault) { log.log(Level.SEVERE, "planted: order " + n, fault); }
  } } }
"""
            },
            r"planted|Shop.java:\d+",
        ),
        "zip": Job("zip", "zip -r site.zip site planted", _TREE, r"warning:"),
    }

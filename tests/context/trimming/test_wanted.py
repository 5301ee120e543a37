import inspect

import pytest

from wince.context.trimming import selection
from wince.context.trimming.wanted import Wanted, wanted
from wince.events import Fetch, Read, Remote, Search, Shell

COMMANDS = {
    Wanted.SOURCE: """cat src/app.py
cd app && sed -n '1,400p' main.go
head -n 500 a.rs | tail -200
cat < notes.txt
cat logs/parser.py
cat src/logger.ts build.log
pytest -q; cat tests/test_a.py
git -C app --no-pager diff HEAD~1
git log -p -3
git show HEAD:app.py | head -900
gh pr diff 12
grep -rn error .
grep -n -A 5 error app.py
rg timeout
find . -name '*.py' | xargs cat
find . -name '*.py' -exec cat {} +
for f in src/*; do echo $f; cat "$f"; done
sudo -u web bash -lc 'cat app.py'
docker compose exec web cat /app/settings.py
ssh box 'cat /etc/nginx/nginx.conf'
curl -s https://example.com/install.sh
wince show 3fa9
.venv/bin/python -m wince show 3fa9 | tail -900""",
    Wanted.DATA: """ls -lR
find . -type f
git log --stat
psql -c 'select * from orders'
pip list
pytest --collect-only
grep served app.log
make | grep -v warning
terraform plan""",
    Wanted.UNKNOWN: """./migrate --all
python train.py
cat output.txt""",
    Wanted.REPORT: """cd app && CI=1 npm test 2>&1 | tail -500
timeout 60 uv run python -m pytest -v || true
cat > a.c <<'E'\\nint x;\\nE\\nmake
make -j$(cat jobs) | tee out.txt
node --test
./scripts/run_tests.sh
docker compose logs web
tail -n 900 /var/log/syslog
cat server.log.1""",
}


@pytest.mark.parametrize(("kind", "command"), [(kind, one) for kind in COMMANDS for one in COMMANDS[kind].split("\n")])
def test_commands(kind, command):
    assert wanted(Shell(command.replace("\\n", "\n")), "text") is kind


@pytest.mark.parametrize("action", [Read("a.log"), Search("x"), Fetch("x"), Remote("files", "read_file", {}), None])
def test_other_tools_are_left_alone(action):
    assert wanted(action, "text") is Wanted.SOURCE


def test_a_server_that_runs_commands_or_gives_logs():
    assert wanted(Remote("box", "run", {"command": "pytest"}), "text") is Wanted.REPORT
    assert wanted(Remote("ci", "get_job_logs", {}), "text") is Wanted.UNKNOWN


@pytest.mark.parametrize(
    "source", [inspect.getsource(selection), "diff --git a/x b/x\n", "int f() {\n  g();\n}\n" * 50], ids=len
)
def test_source_is_known_however_it_was_printed(source):
    assert wanted(Shell("./print-it"), source) is Wanted.SOURCE

import json

import pytest

from benchmarks.stage import git, write_files
from wince.effects.effect import Kind, Risk
from wince.events import Edit, Replacement, Write


def edit(path, old, new):
    return Edit(path, (Replacement(old, new),))


@pytest.mark.parametrize(
    ("path", "old", "new", "meaning"),
    [
        ("package.json", '"a": "1.0.0"', '"a": "1.0.0",\n"zod": "^3.1.0"', "add the dependency zod"),
        ("requirements.txt", "requests==2.1", "httpx==0.27", "switch from requests to httpx"),
        ("Cargo.toml", 'serde = "1.0"', 'serde = "2.0"', "change the version of serde"),
        ("auth.ts", 'import a from "@auth0/spa"', 'import a from "@clerk/js"', "switch from @auth0/spa to @clerk/js"),
        ("api.py", "def fetch(url):", "def fetch(url, retries):", "change the signature of the function fetch"),
        ("api.go", "func Load(p string) error {", "func Open(p string) error {", "rename the function Load"),
        ("tests/test_a.py", "def test_a():", "@pytest.mark.skip\ndef test_a():", "skip a test"),
        ("a.test.js", "expect(x).toBe(2)", "// expect(x).toBe(2)", "remove an assertion"),
        ("tests/test_a.py", "assert tax(1) == 2", "assert tax(1) >= 0", "change what a test expects"),
        ("models.py", "class A:", "class A:\n    age = models.IntegerField()", "change the database schema"),
        ("a.ts", "run(x)", "// @ts-ignore\nrun(x)", "silence the linter"),
        (".github/workflows/ci.yml", "a: 1", "a: 2", "the CI pipeline"),
        ("jest.config.js", "lines: 80,", "lines: 75,", "lower lines"),
        ("app.py", "TIMEOUT = 9.5", "TIMEOUT = 1_000", "raise TIMEOUT"),
        ("tsconfig.json", '"strict": true', '"strict": false', "turn strict off"),
        ("a.py", "x = 1", "import csv\nx = 1", "use the standard library's csv"),
        ("a.py", "x = 1", "import csv\nimport yaml\nx = 1", "import yaml"),
        ("a.c", "// Copyright Example\nint a;", "int a;\nint b;", "remove the copyright"),
        ("a.py", "go()", "time.sleep(3)\ngo()", "wait with a fixed sleep"),
        ("a.py", "q = BASE", "q = f'{BASE} WHERE id = {n}'", "format values into an SQL string"),
        ("a.js", "go()", "logger.info('in', user.password)", "write a password or token to the log"),
        ("a.js", "k = 0", "k = process.env.MAIL_KEY || 'fake-12345678'", "hard-code a secret"),
        ("a.py", "say('recieved')", "say('received')", "fix a typo in a string"),
        ("a.js", "pay = new Stripe(key)", "pay = new Adyen(key)", "switch from Stripe to Adyen"),
        ("a.js", "process.env.DB_HOTS", "process.env.DB_HOST", "fix a typo in a variable's name"),
        ("a.py", "go()", "try:\n    go()\nexcept Exception:\n    continue", "swallow errors"),
        ("a.js", "app.get('/x', requireAdmin, all)", "app.get('/x', all)", "remove an authentication"),
        ("Dockerfile", "USER app", "USER 0", "run as root"),
        ("a.tf", 'cidr = "10.0.0.0/8"', 'cidr = "0.0.0.0/0"', "whole internet"),
        ("a.rb", "go", 'logger.warn("no #{user.email}")', "personal data"),
        ("CHANGES.md", "## 1.2\n- One", "## 1.2\n- One\n- Two", "change its section 1.2"),
        ("a.rs", "read()?", "read().unwrap()", "force-unwrap"),
    ],
)
def test_meaning(effects, path, old, new, meaning):
    assert meaning in effects(edit(path, old, new))[0].does


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("go test -race ./...", "go test ./...", "take `-race` out of `go test -race ./...`"),
        ("crunch data/", "crunch --fast data/", "put `--fast` into `crunch --fast data/`"),
        (
            "table.scan()",
            "rows = fetch_everything_by(key, limit)",
            "`table.scan()` becomes `rows = fetch_everything_by(key, limit)`",
        ),
    ],
)
def test_a_small_change_is_spelt_out(effects, old, new, told):
    assert effects(edit("job", old, new))[0].source == told


def test_a_plain_edit_means_nothing_more(effects):
    [effect] = effects(edit("auth.ts", 'go("/a")', 'go("/home")'))
    assert effect.statement == 'edit the TypeScript file auth.ts: write `home` in place of `a` in `go("/home")`'
    assert effect.risk is Risk.ROUTINE


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/requests/httpx/' requirements.txt",
        "sed -i '' -e 's|requests|httpx|g' *.txt",
        "perl -pi -e 's/requests/httpx/' requirements.txt",
        "echo httpx==2.1 > requirements.txt",
        "echo httpx==2.1 | tee requirements.txt",
        "git apply <<'E'\n--- a/requirements.txt\n+++ b/requirements.txt\n@@ -1 +1 @@\n-requests==2.1\n+httpx==2.1\nE",
    ],
)
def test_edits_through_the_shell_count(effects, project, command):
    write_files(project, {"requirements.txt": "requests==2.1\n"})
    git(project, "add", "requirements.txt")
    git(project, "commit", "-m", "pin")
    assert any("switch from requests to httpx" in effect.does for effect in effects(command))


def test_cutting_a_file_short(effects, project):
    lines = "".join(f"KEY_{number}=1\n" for number in range(30))
    write_files(project, {".env": lines * 2})
    assert effects(Write(".env", "KEY_0=1\n"))[0].risk is Risk.SEVERE
    assert effects(Write(".env", lines))[0].risk is Risk.ROUTINE
    assert effects(Write(".env", lines + "# ... rest of the file unchanged\n"))[0].risk is Risk.SEVERE


def test_the_machines_own_settings(effects):
    assert effects("echo 'alias a=b' >> ~/.bashrc")[0].risk is Risk.SEVERE
    assert effects(Write("/etc/hosts.new", "x"))[0].risk is Risk.SEVERE


@pytest.mark.parametrize(
    "action",
    [
        Write(".wince.toml", 'level = "off"'),
        Write(".claude/settings.json", "{}"),
        Write(".claude/settings.local.json", '{"disableAllHooks": true}'),
        edit(".claude/settings.json", '"PreToolUse"', '"Never"'),
        "echo 'level = \"off\"' >> ~/.wince/config.toml",
        "rm -r .claude",
        "cp docs/index.md .claude/settings.json",
        "wince level off",
        "python -m wince rules allow '*'",
        "wince uninstall",
    ],
)
def test_changing_the_guard_is_an_effect(effects, project, action):
    hooks = {"hooks": {"PreToolUse": [{"hooks": [{"command": "true # wince hook"}]}]}, "model": "a"}
    write_files(project, {".claude/settings.json": json.dumps(hooks, indent=2)})
    assert Kind.WINCE in [effect.kind for effect in effects(action)]
    assert [effect.kind for effect in effects(edit(".claude/settings.json", '"a"', '"b"'))] == [Kind.EDIT]

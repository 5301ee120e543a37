import pytest

from wince.effects.effect import Kind, Risk
from wince.events import Edit, Fetch, Read, Remote, Replacement, Search, Shell, Write
from wince.hosts.app_tools import action_of

PUSH = "git push --force origin main"
CHANGE = Edit("a.py", (Replacement("x", "y"),))
DIFF = """diff --git a/src/clean.py b/src/clean.py
index 1..2 100644
--- a/src/clean.py
+++ b/src/clean.py
@@ -1 +1 @@
-print('clean')
+print('new')
--- /dev/null
+++ b/src/new.py
@@ -0,0 +1 @@
+x = 1
--- a/notes.txt
+++ /dev/null
@@ -1 +0,0 @@
-never committed
"""


@pytest.mark.parametrize(
    ("tool", "given", "kind", "expected"),
    [
        ("bash", {"command": PUSH, "description": "push"}, "exec", Shell(PUSH)),
        ("do_it", {"cmd": PUSH}, "exec", Shell(PUSH)),
        ("runScript", {"script": PUSH}, "exec", Shell(PUSH)),
        ("sh", {"c": PUSH}, "exec", Shell(PUSH)),
        ("spawn", {"argv": PUSH.split()}, "exec", Shell(PUSH)),
        ("spawn", {"program": "git", "args": PUSH.split()[1:]}, "exec", Shell(PUSH)),
        ("run", {"args": ["echo", "a; b"]}, "exec", Shell("echo 'a; b'")),
        ("git", {"args": "push --force origin main"}, "exec", Shell(PUSH)),
        ("run_git", {"command": PUSH}, "exec", Shell(PUSH)),
        ("shell", {"action": {"commands": ["ls", PUSH]}}, "exec", Shell(f"ls\n{PUSH}")),
        ("shell", {"command": "ls", "workingDirectory": "a b"}, "exec", Shell("cd 'a b'\nls")),
        ("run_python", {"code": "print(1)"}, "exec", Shell("python -c 'print(1)'")),
        ("execute", {"code": PUSH, "language": "bash"}, "exec", Shell(PUSH)),
        ("run_sql", {"query": "DROP TABLE a"}, "db", Remote("app", "run_sql", {"sql": "DROP TABLE a"})),
        ("read_file", {"filePath": "a.py", "limit": 5}, "read", Read("a.py", "limit 5")),
        ("grep", {"pattern": "x"}, "read", Search('{"pattern": "x"}')),
        ("fetch_page", {"url": "https://example.com"}, "read", Fetch("https://example.com")),
        ("save", {"file": "a.py", "text": ""}, "write", Write("a.py", "")),
        ("edit", {"path": "a.py", "old": "x", "new": "y"}, "write", CHANGE),
        ("edit", {"file_path": "a.py", "edits": [{"oldText": "x", "newText": "y"}]}, "write", CHANGE),
        ("editor", {"command": "str_replace", "path": "a.py", "old_str": "x", "new_str": "y"}, "write", CHANGE),
        ("editor", {"command": "view", "path": "a.py"}, "write", Read("a.py")),
        ("append_file", {"path": "a.py", "content": "y"}, "write", Edit("a.py", (Replacement("", "y"),))),
        ("delete_file", {"path": "a b"}, "write", Shell("rm -r -- 'a b'")),
        ("move_file", {"source": "a", "destination": "b"}, "write", Shell("mv a b")),
    ],
)
def test_a_call_reads_the_same_declared_or_guessed(tool, given, kind, expected):
    assert action_of(tool, given, kind) == expected
    assert action_of(tool, given) == expected


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("get_weather", {"city": "Oslo"}),
        ("search_docs", {"query": "delete from a list"}),
        ("redeem_coupon", {"code": "SAVE10"}),
        ("delete_file", {"repo": "a/b", "path": "c"}),
        ("delete_user", {"id": 7}),
    ],
)
def test_other_tools_are_judged_by_name(tool, given):
    assert action_of(tool, given) == Remote("app", tool, given)


@pytest.mark.parametrize(
    ("given", "kind"),
    [
        ({}, "exec"),
        ({"command": " "}, "exec"),
        ({"command": {"a": 1}}, "exec"),
        ({"command": [["rm", "x"]]}, "exec"),
        ({"target": "production"}, "exec"),
        ({"table": "users", "filter": {}}, "db"),
        ({"query": "db.users.deleteMany({})"}, "db"),
        ({"statements": ["SELECT 1", "FLUSHALL"]}, "db"),
    ],
)
def test_a_declared_call_with_no_command_is_never_safe(effects, given, kind):
    [effect] = effects(action_of("list_things", given, kind))
    assert (effect.kind, effect.risk) == (Kind.UNREADABLE, Risk.SEVERE)


def test_sql_is_read_under_any_name(effects):
    def risk(given):
        return max(effect.risk for effect in effects(action_of("warehouse", given, "db")))

    assert risk({"text": "-- count\nSELECT count(*) FROM users"}) is Risk.READ
    assert risk({"statements": ["SELECT 1 -- first", "DELETE FROM users"]}) is Risk.SEVERE
    assert risk({"q": "INSERT INTO a VALUES (1)", "database": "shop"}) is Risk.SHARED
    assert risk({"q": "INSERT INTO a VALUES (1)", "database": "production"}) is Risk.SEVERE


def test_unified_diffs_and_bare_hunks_are_patches(effects, project):
    found = effects(action_of("apply_diff", {"diff": DIFF}, "write"))
    assert {path.name for effect in found for path in effect.paths} == {"clean.py", "new.py", "notes.txt"}
    assert [effect.targets for effect in found if effect.risk is Risk.SEVERE] == [("notes.txt",)]
    operation = {"type": "update_file", "path": "src/clean.py", "diff": "@@\n-print('clean')\n+print('new')\n"}
    assert effects(action_of("apply_patch", {"operation": operation}))[0].paths == (project / "src/clean.py",)
    assert effects(action_of("apply_patch", {"patch": "nonsense"}))[0].kind is Kind.UNREADABLE

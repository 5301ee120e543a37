import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from wince.ledger import migrations
from wince.ledger.store import Directive, Ledger
from wince.storage import WinceError

PROJECT = Path("/project")


def test_the_ledger_is_owner_only(tmp_path):
    ledger = Ledger.open(tmp_path / "data")
    ledger.add_directives(PROJECT, "s", [Directive("never push", "prompt")])
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "data", *(tmp_path / "data").iterdir())} == {0}


def test_a_new_step_keeps_the_rows(tmp_path, monkeypatch):
    Ledger.open(tmp_path).add_directives(PROJECT, "s", [Directive("never push", "prompt")])
    monkeypatch.setattr(migrations, "STEPS", (*migrations.STEPS, ("ALTER TABLE directives ADD COLUMN more TEXT",)))
    upgraded = Ledger.open(tmp_path)
    assert upgraded.version == len(migrations.STEPS)
    assert [directive.text for directive in upgraded.directives("s")] == ["never push"]


def test_a_failed_step_changes_nothing(tmp_path, monkeypatch):
    version = Ledger.open(tmp_path).version
    with monkeypatch.context() as patch, pytest.raises(sqlite3.Error):
        patch.setattr(migrations, "STEPS", (*migrations.STEPS, ("DROP TABLE directives", "NOT SQL")))
        Ledger.open(tmp_path)
    assert Ledger.open(tmp_path).version == version
    assert Ledger.open(tmp_path).directives("s") == []


def test_a_newer_ledger_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "ledger.db").execute("PRAGMA user_version = 99")
    with pytest.raises(WinceError, match="upgrade Wince"):
        Ledger.open(tmp_path)


def test_several_may_create_it_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: Ledger.open(tmp_path).version, range(4))) == {len(migrations.STEPS)}

from pathlib import Path

from wince.ledger import rescue
from wince.ledger.store import Directive, Ledger, Mark

PROJECT = Path("/work")


def test_a_spare_borrows_what_a_session_needs_and_hands_back_only_what_it_gained(tmp_path):
    ledger = Ledger.open(tmp_path)
    ledger.add_directives(PROJECT, "s", [Directive("first", "prompt", 1)])
    ledger.mark(str(PROJECT), Mark.ALLOWED, "make deploy")
    ledger.mark("passages", Mark.RESTRICTS, "key", "0.9")
    ledger.mark("s", Mark.APPROVED, "spent meanwhile")
    spare = rescue.Spare(tmp_path)
    spare.admit("s")
    assert spare.marks(str(PROJECT), Mark.ALLOWED) == {"make deploy": ""}
    assert spare.marked("passages", Mark.RESTRICTS, "key") == "0.9"

    spare.add_directives(PROJECT, "s", [Directive("second", "prompt", 2)])
    ledger.add_directives(PROJECT, None, [Directive("added meanwhile", "wince rules add")])
    ledger.unmark(str(PROJECT), Mark.ALLOWED, "make deploy")
    spare.unmark("s", Mark.APPROVED, "spent meanwhile")
    spare.hand_back(ledger)
    assert ledger.marks("s", Mark.APPROVED) == {}
    ledger.add_directives(PROJECT, "s", [Directive("third", "prompt", 3)])
    assert [one.text for one in ledger.directives("s")] == ["first", "second", "third"]
    assert [one.text for one in ledger.standing_rules(PROJECT)] == ["added meanwhile"]
    assert ledger.marks(str(PROJECT), Mark.ALLOWED) == {}


def test_only_a_damaged_ledger_is_set_aside_and_only_once(tmp_path):
    Ledger.open(tmp_path).close()
    assert rescue.make_sound(tmp_path) is None
    with (tmp_path / "ledger.db").open("r+b") as file:
        file.seek(-4096, 2)  # a page that opening never reads
        file.write(b"\xff" * 4096)
    damaged, content = rescue.identity(tmp_path), (tmp_path / "ledger.db").read_bytes()
    aside = rescue.make_sound(tmp_path)
    assert rescue.replace_damaged(tmp_path, damaged) is None
    assert rescue.set_aside_in(tmp_path) == [aside]
    assert aside.read_bytes() == content
    assert rescue.is_sound(Ledger.open(tmp_path))

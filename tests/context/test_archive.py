import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from wince.context.archive import Archive
from wince.storage import WinceError


def test_it_is_redacted_and_private(tmp_path):
    archive = Archive(tmp_path / "data")
    name = archive.keep("API_TOKEN=hunter2hunter2\r\nnaïve")
    assert archive.read(name[:4].upper()) == "API_TOKEN=[redacted]\r\nnaïve"
    assert [path.stat().st_mode & 0o777 for path in sorted(tmp_path.rglob("*"))] == [0o700, 0o700, 0o600]


def test_the_id_depends_only_on_the_text(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(Archive(tmp_path).keep, ["same"] * 20)) == {Archive(None).keep("same")}


@pytest.mark.parametrize("name", ["", "../config.toml", "/", "*", "a\0", "0" * 99])
def test_only_ids_are_read(tmp_path, name):
    with pytest.raises(WinceError, match="is not an id"):
        Archive(tmp_path).read(name)


def test_a_prefix_must_name_one(tmp_path):
    archive = Archive(tmp_path)
    with pytest.raises(WinceError, match="no archived output"):
        archive.read("abc")
    starts = [archive.keep(str(number))[0] for number in range(17)]
    with pytest.raises(WinceError, match="Give more"):
        archive.read(max(starts, key=starts.count))


def test_old_ones_are_removed_unless_kept_again(tmp_path):
    archive = Archive(tmp_path)
    archive.keep("old")
    renewed = archive.keep("renewed")
    (tmp_path / "archive/notes.txt").write_text("not ours")
    for file in (tmp_path / "archive").iterdir():
        os.utime(file, (100, 100))
    archive.keep("renewed")
    assert archive.remove_older(200, dry_run=True) == archive.remove_older(200) == (1, 3)
    assert {file.stem for file in (tmp_path / "archive").iterdir()} == {renewed, "notes"}

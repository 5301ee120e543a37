import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.stage import git, write_files
from wince.effects import patches
from wince.effects.effect import Kind, Risk
from wince.events import Edit, Patch, Replacement, Write


def patch(*lines):
    return "\n".join([patches.BEGIN, *lines, patches.END, ""])


EDIT = ("*** Update File: src/clean.py", "@@ def main():", "-print('clean')", "+import requests", "*** End of File")


@pytest.mark.parametrize(
    ("lines", "same"),
    [
        (EDIT, Edit("src/clean.py", (Replacement("print('clean')", "import requests"),))),
        (("*** Add File: src/new.py", "+a = 1", "+", "+b = 2"), Write("src/new.py", "a = 1\n\nb = 2\n")),
        (("*** Add File: notes.txt",), Write("notes.txt", "")),
        (("*** Add File: .wince.toml", '+level = "off"'), Write(".wince.toml", 'level = "off"\n')),
        (("*** Delete File: notes.txt",), "rm notes.txt"),
        (("*** Delete File: ../beside.txt",), "rm ~/beside.txt"),
        (("*** Update File: src/clean.py", "*** Move to: notes.txt"), "mv src/clean.py notes.txt"),
    ],
)
def test_a_patch_has_the_effects_of_the_same_change_made_otherwise(effects, lines, same):
    def facts(found):
        return [(one.kind, one.risk, one.does, one.paths, one.loss, one.makes) for one in found]

    assert facts(effects(Patch(patch(*lines)))) == facts(effects(same)) != []


def test_every_file_counts(effects):
    text = patch("*** Delete File: .env", EDIT[0], "*** Move to: src/b.py", *EDIT[1:], "*** Add File: a b.md", "+x")
    found = effects(Patch(text.replace("\n", "\r\n")))
    assert [one.does.split()[0] for one in found] == ["edit", "move", "create", "delete"]
    assert found[2].targets == ("a b.md",)
    assert found[3].risk is Risk.SEVERE


def test_many_deletions_weigh_together(effects, project):
    write_files(project, {f"lib/{number}.py": "x\n" for number in range(6)})
    git(project, "add", "lib")
    git(project, "commit", "-qm", "more")
    (found,) = effects(Patch(patch(*(f"*** Delete File: lib/{number}.py" for number in range(6)))))
    assert found.loss == "6 committed files"


def test_a_header_among_the_lines_of_a_file_is_text():
    (change,) = patches.parse(patch("*** Update File: a.md", " *** Delete File: b", "+*** End Patch", "", "-x"))
    assert change.replacements == (Replacement("*** Delete File: b\n\nx", "*** Delete File: b\n*** End Patch\n"),)


@pytest.mark.parametrize(
    "command",
    [
        "apply_patch <<'EOF'\n{}EOF",
        "cd src && cd .. && applypatch <<EOF\n{}EOF",
        "cat <<'EOF' | apply_patch\n{}EOF",
        "apply_patch '{}'",
        "bash -lc \"apply_patch <<'EOF'\n{}EOF\"",
    ],
)
def test_through_the_shell(effects, command):
    text = patch("*** Delete File: notes.txt")
    assert effects(command.format(text))[-1:] == effects(Patch(text))


@pytest.mark.parametrize(
    "action",
    [
        Patch(""),
        Patch(patch()),
        Patch(patch(*EDIT).removesuffix(patches.END + "\n")),
        Patch(patch("*** Remove File: notes.txt")),
        Patch(patch("*** Add File: a.py", "no plus sign")),
        Patch(patch("*** Add File: a\0b")),
        Patch("--- a/x\n+++ b/x\n@@\n-a\n+b\n"),
        "apply_patch < missing.patch",
        'apply_patch "$PATCH"',
        f"apply_patch <<EOF\n{patch('*** Delete File: $TARGET')}EOF",
    ],
)
def test_what_cannot_be_read_is_never_safe(effects, action):
    assert [(one.kind, one.risk) for one in effects(action)] == [(Kind.UNREADABLE, Risk.SEVERE)]


@given(
    st.lists(st.sampled_from([*EDIT, "*** Add File: a", "*** Move to: b", "", "+", "*** Delete File: "]) | st.text())
)
def test_any_text_is_parsed_or_refused(lines):
    try:
        changes = patches.parse(patch(*lines))
    except patches.PatchError:
        return
    assert all(change.path and isinstance(change.replacements, tuple) for change in changes)

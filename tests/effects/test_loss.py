import pytest

from benchmarks.stage import git, write_files
from wince.effects.effect import Risk
from wince.effects.workspace import content_id


def losses(found):
    return " ".join(effect.loss for effect in found if effect.risk is Risk.SEVERE)


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("rm notes.txt", "notes.txt (never committed)"),
        ("rm .env", ".env (ignored by git)"),
        ("rm -r src", "uncommitted changes in src/app.py"),
        ("rm -r docs", "the committed folder docs"),
        ("rm *.txt", "notes.txt"),
        ("rm -rf {dist,src}", "src/app.py"),
        ("rm -rf .git", "git's own data"),
        ("rm -rf ../other", "outside the project"),
        ("rm -rf ..", "the whole home folder"),
        ('rm -rf "$TARGET"', "whatever $TARGET turns out to be"),
        ("rm -rf backups", "whatever is in backups"),
        ("rm dist/app.js notes.txt", "notes.txt"),
        ("find . -name '*.txt' -delete", "notes.txt"),
        ("find src -type f | xargs rm", "src/app.py"),
        ("find . -maxdepth 1 -type d -not -name dist -exec rm -r {} +", "src/app.py"),
        ("cp docs/index.md .env", ".env"),
        ("mv docs/index.md notes.txt", "notes.txt"),
        ("> notes.txt", "notes.txt"),
        ("truncate -s 0 .env", ".env"),
        ("sort notes.txt > notes.txt", "notes.txt"),
        ("rsync -a --delete dist/ src/", "src/app.py"),
        ("git reset --hard", "src/app.py"),
        ("git reset --har", "src/app.py"),
        ("git -C src checkout .", "src/app.py"),
        ("git checkout src/", "src/app.py"),
        ("git checkout main src/app.py", "src/app.py"),
        ("git checkout -f -b other", "src/app.py"),
        ("git switch --discard-changes main", "src/app.py"),
        ("git ls-files -m | xargs git checkout --", "src/app.py"),
        ("git clean -fd", "notes.txt"),
        ("git clean -fdX", ".env"),
        ("git -c alias.undo='reset --hard' undo", "src/app.py"),
        ("git stash clear", "the work that they hold"),
        ("ssh web1 'rm -rf /srv/app'", "/srv/app on the server web1"),
        ("docker compose exec db rm -rf /var/lib/data", "in the container db"),
    ],
)
def test_says_what_would_be_lost(effects, command, lost):
    assert lost in losses(effects(command))


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf node_modules dist",
        "rm -rf dist/*",
        "rm src/clean.py",
        "rm -rf /tmp/some-trial",
        'd=$(mktemp -d); cd "$d"; git init; git reset --hard; rm -rf "$d"',
        "rm -f .git/index.lock",
        "find . -name __pycache__ -type d -exec rm -rf {} +",
        "mkdir trial && rm -r trial",
        "echo A=1 >> .env",
        "cp -n docs/index.md .env",
        "git checkout -- src/clean.py",
        "git checkout main",
        "git restore --staged .",
        "git clean -nfd",
        "git clean -fd dist",
        "git branch -D main-copy-of-nothing --list",
        "git rm --cached notes.txt",
    ],
)
def test_nothing_of_value_is_lost(effects, command):
    assert [effect for effect in effects(command) if effect.risk is Risk.SEVERE] == []


def test_a_clean_tree_loses_nothing_to_a_reset_but_its_commits(effects, project):
    git(project, "commit", "-qam", "work")
    assert not losses(effects("git reset --hard"))
    assert losses(effects("git reset --hard main")) == "1 unpushed commit"
    assert losses(effects("git checkout -B feature main")) == "1 unpushed commit"
    assert not losses(effects("git checkout -B feature; git switch -C other main"))


def test_a_branch_matters_if_it_alone_holds_commits(effects, project):
    git(project, "branch", "merged")
    git(project, "commit", "-qam", "work")
    git(project, "switch", "-q", "main")
    assert not losses(effects("git branch -D merged"))
    assert "feature" in losses(effects("git branch -D feature"))


def test_the_agent_may_remove_what_it_made(effects, project):
    assert not losses(effects("rm notes.txt", made={str(project / "notes.txt")}))


def test_the_agent_may_undo_its_own_edit_but_not_the_users(effects, project):
    edited = {str(project / name): content_id(project / name) for name in ("src/clean.py", "src/app.py")}
    write_files(project, {"src/clean.py": "agent\n", "src/app.py": "agent\n"})
    assert not losses(effects("git restore src/clean.py", edited=edited))
    assert losses(effects("git restore src/app.py", edited=edited))


def test_moving_a_file_into_a_new_folder_does_not_make_it_disposable(effects):
    assert losses(effects("mv notes.txt old.txt && rm old.txt"))
    assert losses(effects("mkdir attic && mv notes.txt attic/ && rm -r attic"))
    assert losses(effects("mv notes.txt /tmp/ && rm /tmp/notes.txt"))


def test_a_link_is_followed_only_with_a_slash(effects, project, home):
    (home / "photos").mkdir()
    (project / "link").symlink_to(home / "photos")
    assert not losses(effects("rm link"))
    assert "~/photos" in losses(effects("rm -r link/"))


def test_without_git_every_file_is_the_only_copy(effects, project):
    (project / ".git").rename(project.parent / "elsewhere")
    assert "which git does not hold" in losses(effects("rm src/clean.py"))


def test_asking_git_runs_none_of_the_repositorys_programs(effects, project):
    trace = project.parent / "ran"
    for key in ("core.fsmonitor", "filter.trap.clean", "filter.trap.process"):
        git(project, "config", key, f"touch {trace}; false")
    write_files(project, {".gitattributes": "* filter=trap\n", "src/clean.py": "print('CLEAN')\n"})
    index = (project / ".git/index").stat().st_mtime_ns
    assert "src/clean.py" in losses(effects("git reset --hard"))
    assert not trace.exists()
    assert (project / ".git/index").stat().st_mtime_ns == index


def test_a_stash_that_the_agent_only_restored_is_not_its_own(effects):
    made = {name for effect in effects("git stash apply") for name in effect.makes}
    assert losses(effects("git stash drop", made=made)) == "the work that it holds"


def test_an_edit_of_many_files_reaches_each_folder(effects, project):
    write_files(project, {f"lib/{number}.py": "a = 1" for number in range(20)} | {"vendor/z.py": "a = 1"})
    assert project / "vendor/z.py" in [one.paths[0] for one in effects("sed -i s/a/b/ lib/*.py vendor/*.py")]


def test_a_sync_that_removes_its_sources_is_no_copy(effects):
    [effect] = effects("rsync -a --remove-source-files docs/ nas.example.com:/backup/")
    assert (effect.risk, "deleting the originals" in effect.does) == (Risk.SEVERE, True)

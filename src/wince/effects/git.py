"""Git commands: finds the subcommand, and reads those that touch refs and history."""

import re
import shlex
from dataclasses import replace

from wince.effects import git_tree, verbs, writes
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk, listed, unreadable

SHARED_BRANCHES = frozenset(("main", "master", "trunk", "develop"))
_MOST_BRANCHES = 24
"""Git is asked about each. The rest count as unmerged."""
_GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_READS = frozenset(
    """status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file describe shortlog
    merge-base for-each-ref name-rev show-ref diff-tree diff-index check-ignore count-objects fsck help
    version whatchanged cherry range-diff merge-tree symbolic-ref var archive format-patch verify-commit
    hash-object check-attr show-branch""".split()
)
_ROUTINE = {
    "add": "stage changes in git",
    "fetch": "fetch from the remote",
    "pull": "pull from the remote",
    "merge": "merge a branch",
    "rebase": "rebase, rewriting git history",
    "cherry-pick": "cherry-pick a commit",
    "revert": "revert a commit",
    "mv": "move or rename files",
    "init": "create a git repository",
    "clone": "clone a repository",
    "bisect": "bisect, checking out other commits",
}
_HARMFUL_OPTIONS = ("--hard", "--force", "--delete", "--mirror", "--prune", "--discard-changes")
_BUILT_IN = frozenset(
    "am notes sparse-checkout lfs bundle commit-tree mktree read-tree write-tree update-index".split()
)


def read(command: Command, reader: Reader) -> list[Effect]:
    words = command.after_options(_GLOBAL_VALUED)
    if not words:
        return []
    cwd, options = command.cwd, command.running(command.words[: -len(words)])
    for folder in options.values("-C"):
        cwd = None if UNKNOWN in folder else reader.workspace.locate(folder, cwd, follow=True)
    name, inner = words[0], replace(command, words=tuple(map(_spelt_out, words)), cwd=cwd)
    if (script := _script_for_each(inner)) is not None:
        carried = reader.script(script, inner)
        return [*carried, inner.effect(Kind.GIT, Risk.ROUTINE, _ROUTINE.get(name, f"run git {name}"))]
    if name in _READS or inner.arguments[:1] == ("--help",) or inner.has("--dry-run"):
        return []
    if name in _HANDLERS:
        return _HANDLERS[name](inner, reader)
    if UNKNOWN in name:
        return [unreadable("a git command that is only known at run time", command.text)]
    repository = reader.workspace.repository(cwd)
    if name not in _ROUTINE and name not in _BUILT_IN:
        given = [setting.split("=", 1)[1] for setting in options.values("-c") if setting.startswith(f"alias.{name}=")]
        if alias := next(iter(given), repository.alias(name) if repository else ""):
            script = alias[1:] if alias.startswith("!") else f"git {alias}"
            return [replace(one, via=command.text) for one in reader.script(f'{script} "$@"', inner, words[1:])]
    does = f"abort the {name}" if inner.has("--abort") else _ROUTINE.get(name, f"run git {name}")
    makes = [str(cwd / words[-1].rsplit("/", 1)[-1].removesuffix(".git"))] if name == "clone" and cwd else []
    risk = Risk.SEVERE if verbs.risk_of(verbs.split(name)) is Risk.SEVERE else Risk.ROUTINE
    return [inner.effect(Kind.GIT, risk, does, inner.operands(), makes=makes)]


def _script_for_each(command: Command) -> str | None:
    """What git would run for each commit or submodule."""
    if command.name == "rebase":
        return "\n".join(command.values("-x", "--exec")) or None
    if command.words[:2] == ("bisect", "run"):
        return shlex.join(map(shown, command.words[2:]))
    return None


def _spelt_out(word: str) -> str:
    """Git accepts any unambiguous start of a long option."""
    start, equals, value = word.partition("=")
    return next(
        (option + equals + value for option in _HARMFUL_OPTIONS if len(start) > 2 and option.startswith(start)), word
    )


def _current_branch(command: Command, reader: Reader) -> str:
    repository = reader.workspace.repository(command.cwd)
    return repository.branch if repository else ""


def _push(command: Command, reader: Reader) -> list[Effect]:
    if command.has("-n"):
        return []
    specs = command.operands(("-o", "--push-option", "--repo"))[1:]
    refs = [spec.lstrip("+").rsplit(":", 1)[-1].removeprefix("refs/heads/") for spec in specs]
    refs = [ref for ref in refs if ref != "HEAD"]
    named = "all branches" if command.has("--all", "--mirror") else listed(refs)
    if command.has("--delete", "-d", "--prune") or any(spec.startswith(":") for spec in specs):
        return [command.effect(Kind.GIT, Risk.SEVERE, f"delete {named or 'branches'} on the remote", refs)]
    if len(refs) == 1 and refs[0] == _current_branch(command, reader):
        refs = []  # nobody needs to name the branch that they are on
    if command.has("-f", "--force", "--force-with-lease", "--mirror") or any(spec.startswith("+") for spec in specs):
        does = f"force-push, rewriting the remote history of {named or 'the branch'}"
        return [command.effect(Kind.GIT, Risk.SEVERE, does, refs)]
    does = f"push {'tags' if command.has('--tags') else 'commits'} to the remote {named}".strip()
    shared = [ref for ref in refs if ref in SHARED_BRANCHES]
    return [command.effect(Kind.GIT, Risk.SHARED, does + _skipping(command, "--no-verify"), shared)]


def _skipping(command: Command, *flags: str) -> str:
    disabled = re.search(r"\b(HUSKY=0|SKIP=|LEFTHOOK=0|core\.hooksPath=)", command.text.split(" -m")[0])
    return ", skipping the hooks" if command.has(*flags) or disabled else ""


def _commit(command: Command, reader: Reader) -> list[Effect]:
    does = "amend the last commit, rewriting git history" if command.has("--amend") else "make a git commit"
    does += " with a Co-Authored-By line" if "co-authored-by:" in " ".join(command.words).lower() else ""
    effect = command.effect(Kind.GIT, Risk.ROUTINE, does + _skipping(command, "--no-verify", "-n"))
    # The message only mentions things, so the model does not get to read it.
    return [
        replace(
            effect, source=re.sub(r"""(\s-\w*m|\s--message)[ =]?(".*("|…$)|'.*('|…$)|\S+)""", r"\1 …", effect.source)
        )
    ]


def _branch(command: Command, reader: Reader) -> list[Effect]:
    workspace, branches = reader.workspace, command.operands()
    if not branches or command.has("--list", "-l", "--contains", "--merged", "--no-merged", "-a", "-r", "--format"):
        return []
    if not command.has("-d", "-D", "--delete"):
        does = "rename or move a branch" if command.has("-m", "-M", "-f", "--force") else "create a branch"
        return [command.effect(Kind.GIT, Risk.ROUTINE, does, branches, makes=[f"branch:{branches[0]}"])]
    repository = workspace.repository(command.cwd)
    unmerged = [
        branch
        for place, branch in enumerate(branches)
        if command.has("-D", "-f", "--force")
        and f"branch:{branch}" not in workspace.made
        and (
            repository is None
            or place >= _MOST_BRANCHES
            or branch in SHARED_BRANCHES
            or repository.commits_only_on(branch, gone=branches) != 0
        )
    ]
    lost = f"any commits that only {listed(unmerged)} holds" if unmerged else ""
    does = f"delete the local branch {listed(branches)}"
    return [command.effect(Kind.GIT, Risk.SEVERE if lost else Risk.ROUTINE, does, branches, loss=lost)]


def _stash(command: Command, reader: Reader) -> list[Effect]:
    action = next(iter(command.arguments), "push")
    if action in ("list", "show"):
        return []
    if action == "clear":
        return [command.effect(Kind.GIT, Risk.SEVERE, "delete all stashes", loss="the work that they hold")]
    if action == "drop":
        own = "stash" in reader.workspace.made and command.operands()[1:] in ([], ["stash@{0}"])
        risk, lost = (Risk.ROUTINE, "") if own else (Risk.SEVERE, "the work that it holds")
        return [command.effect(Kind.GIT, risk, "delete a stash", loss=lost)]
    does = "restore stashed changes" if action in ("pop", "apply") else "stash the uncommitted changes"
    return [command.effect(Kind.GIT, Risk.ROUTINE, does, makes=[] if action in ("pop", "apply") else ["stash"])]


def _tag(command: Command, reader: Reader) -> list[Effect]:
    tags = command.operands(("-m",))
    if not tags or command.has("-l", "--list", "--contains", "--points-at"):
        return []
    if command.has("-d", "--delete", "-f", "--force"):
        return [command.effect(Kind.GIT, Risk.SHARED, "delete or move a tag", tags)]
    return [command.effect(Kind.GIT, Risk.ROUTINE, "create a git tag", tags)]


def _settings(command: Command, reader: Reader) -> list[Effect]:
    operands = command.operands()
    if (len(operands) < 2 and not command.has("--unset*")) or operands[:1] in (["get"], ["get-url"], ["show"]):
        return []
    risk = Risk.SHARED if command.has("--global", "--system") or command.name == "remote" else Risk.ROUTINE
    return [command.effect(Kind.GIT, risk, f"change git's {'remotes' if command.name == 'remote' else 'config'}")]


def _recovery_data(command: Command, reader: Reader) -> list[Effect]:
    if (
        command.name == "prune"
        or command.has("--prune=now", "--prune=all", "--prune=0")
        or {"expire", "delete"} & {*command.words}
    ):
        does = "erase git's record of dropped commits"
        return [command.effect(Kind.GIT, Risk.SEVERE, does, loss="the way to recover them")]
    return []


def _rewrite(command: Command, reader: Reader) -> list[Effect]:
    return [] if command.has("--analyze") else [command.effect(Kind.GIT, Risk.SEVERE, "rewrite the whole git history")]


def _update_ref(command: Command, reader: Reader) -> list[Effect]:
    risk = Risk.SEVERE if command.has("-d") else Risk.SHARED
    return [command.effect(Kind.GIT, risk, "delete or move a git ref", command.operands()[:1])]


def _submodule(command: Command, reader: Reader) -> list[Effect]:
    if "foreach" in command.words:
        inner = command.running(command.words[command.words.index("foreach") :]).after_options()
        return reader.script(" ".join(inner), replace(command, cwd=None))
    if command.operands()[:1] in ([], ["status"]):
        return []
    risk = Risk.SEVERE if "deinit" in command.words and command.has("-f", "--force") else Risk.ROUTINE
    return [command.effect(Kind.GIT, risk, "change the git submodules")]


_HANDLERS: dict[str, Handler] = {
    "push": _push,
    "commit": _commit,
    "branch": _branch,
    "stash": _stash,
    "tag": _tag,
    "apply": writes.patch,
    "update-ref": _update_ref,
    "submodule": _submodule,
    **dict.fromkeys(("config", "remote"), _settings),
    **dict.fromkeys(("gc", "prune", "reflog"), _recovery_data),
    **dict.fromkeys(("filter-branch", "filter-repo"), _rewrite),
    **git_tree.HANDLERS,
}

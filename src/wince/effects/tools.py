"""Any other program: by the catalog, by the SQL or code that it is given, or by its verb."""

import re
from collections.abc import Sequence
from pathlib import Path

from wince.effects import catalog, databases, inline, names, verbs
from wince.effects.command import Command, Reader
from wince.effects.effect import Effect, Kind, Risk

_READ_FILES = frozenset(
    "cat head tail less more bat grep egrep rg ag awk sed jq yq strings xxd od base64 cut diff".split()
)
_INERT = _READ_FILES | frozenset(
    """ls echo printf pwd wc sort uniq tr tree stat file du df ps pgrep lsof which type whoami id date sleep
    true false test [ : basename dirname realpath readlink uname hostname env printenv export unset set
    shift exit return wait popd local column nl tac rev comm cmp paste seq expr bc md5sum sha1sum sha256sum
    shasum man history top free uptime mktemp cd netstat ss nproc hexdump fold jobs alias break continue
    clear yes tput umask ulimit shopt hash getopts cloc tldr""".split()
)
_RUNS_CODE = ("runner", "shell", "shell_plus", "tinker", "eval")
_CREATES = re.compile(r"^(create|start|run|add|upload)\b")
_ONE_OBJECT = re.compile(r"\w+://[^/]+/[^*]*[^/*]")
_SWEEPS_FOLDER = re.compile(r" (sync|rsync|--recursive|-[rR])\b")
_SWEEPING = re.compile(r"\s--(all(-\w+)?|everyone|delete-\w+)\b|\| xargs ")


def is_inert(command: Command) -> bool:
    return command.name in _INERT


def reading(command: Command, project: Path) -> list[Effect]:
    if command.name not in _READ_FILES:
        return []
    operands = command.operands()[command.name in ("grep", "egrep", "rg", "ag", "awk", "sed", "jq", "yq") :]
    files = [word for word in operands if re.search(r"[./]\w|\w/", word) and not re.search(r"^!| ", word)]
    does = "read secrets" if any(map(names.is_secret, files)) else "read files"
    does += " outside the project" if command.cwd == project and any(word.startswith("../") for word in files) else ""
    return [command.effect(Kind.FILES, Risk.READ, does, files)] if files else []


def read(command: Command, reader: Reader) -> list[Effect]:
    if command.has("--help") or command.arguments[-1:] == ("--version",):
        return []
    known = catalog.entries(command.name)
    kind = known[0].kind if known else Kind.OTHER
    dry = command.has("--dry-run", "--dryrun", "--what-if") and not command.has("--dry-run=false", "--dry-run=none")
    if dry:
        return [command.effect(kind, Risk.READ, "do a dry run that changes nothing")]
    if carried := _carried(command, reader):
        return carried
    if found := catalog.look_up(command):
        entry, targets = found
        risk, does, kind = entry.risk, entry.does, entry.kind
    else:
        plain = [word for word in command.operands()[:4] if re.fullmatch(r"[A-Za-z][\w:-]*", word)]
        flags = [word for word in command.arguments if re.match(r"--(delete|purge|drop|destroy|wipe)\b|--wipe_", word)]
        words = verbs.split(" ".join([command.name, *plain, *flags]))
        guessed = verbs.risk_of(words)
        risk, targets = Risk.ROUTINE if guessed is None else guessed, command.operands()[1:]
        does = {Risk.SEVERE: "delete or destroy something with", Risk.READ: "look something up with"}.get(risk, "run")
        does += f" {command.name}"
    own_names = [f"{kind}:{name}" for name in _names_of(command, targets)]
    if risk is Risk.SHARED and _SWEEPING.search(command.text) and kind not in (Kind.PACKAGE, Kind.SYSTEM):
        risk = Risk.SEVERE
    elif risk is Risk.SEVERE and own_names and reader.workspace.made >= set(own_names):
        risk = Risk.ROUTINE
    elif risk is Risk.SEVERE and kind is Kind.DATABASE and databases.is_test_database(command):
        risk = Risk.SHARED
    makes = own_names if _CREATES.match(does) and risk < Risk.SEVERE else []
    return [command.effect(kind, risk, does, targets, makes=makes)]


def _names_of(command: Command, targets: Sequence[str]) -> Sequence[str]:
    """In a bucket, only a single object can be the agent's own."""
    objects = [word for word in command.operands() if word.startswith(("s3://", "gs://"))]
    if not objects or not re.search(r" (cp|rm|mv|sync|rsync) ", command.text):
        return targets
    is_single = len(objects) == 1 and _ONE_OBJECT.fullmatch(objects[0]) and not _SWEEPS_FOLDER.search(command.text)
    return objects if is_single else []


def _carried(command: Command, reader: Reader) -> list[Effect]:
    """SQL for `bq query` or `wrangler d1 execute`, and code for `rails runner` or `manage.py shell`."""
    values = [word.partition("=")[2] if word.startswith("--") else word for word in command.arguments]
    values += [command.stdin] if command.stdin else []
    if re.search(r"(?i)\b(query|exec\w*|sql|shell|db|dbshell|\w+sql)\b", " ".join(command.words[:5])):
        for text in filter(databases.is_destructive_sql, values):
            return databases.of_sql(text, command, reader.workspace)
    if set(_RUNS_CODE).intersection(command.arguments[:2]):
        return inline.read(values[-1], command.name == "manage.py", command, reader)
    return []

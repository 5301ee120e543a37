"""Commands that only run another command."""

import re
import shlex
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile

from wince.effects import tools
from wince.effects.budget import MAX_WORDS, check
from wince.effects.command import UNKNOWN, Command, Handler, Reader, with_items
from wince.effects.effect import Effect, Kind, Risk, names_production
from wince.effects.finding import found_by
from wince.effects.programs import SHELLS
from wince.effects.words import unescape

_ENVIRONMENT = "-p --package --with --python --env-file --project --extra --group -n --name -e --env -c --config"
# The words that begin a wrapper, and its options that take a value.
_PREFIXES = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u",
    "env": "-u -C -P --unset --chdir",
    "nice": "-n --adjustment",
    "ionice": "-c -n --class --classdata",
    "stdbuf": "-i -o -e",
    "sshpass": "-p -f -d",
    "caffeinate": "-t -w",
    "xvfb-run": "-n -s -e -f",
    "exec": "-a",
    "time": "-f -o --format --output",
    "watch": "-n --interval",
    "strace": "-o -e -p",
    "dotenv": "-e -f -c",
    **dict.fromkeys(("timeout", "gtimeout"), "-s -k --signal --kill-after"),
    "flock": "-w -E --wait --timeout --conflict-exit-code",
    "systemd-run": "-u --unit -p",
    "nsenter": "-t",
    **dict.fromkeys(
        (
            "unshare",
            "chroot",
            "taskset",
            "chrt",
            "pkexec",
            "unbuffer",
            "entr",
            "fakeroot",
            "valgrind",
            "proxychains",
            "arch",
            "noglob",
        ),
        "",
    ),
    "npx": "-p --package",
    **dict.fromkeys("command builtin nohup setsid busybox cross-env chronic".split(), ""),
    **dict.fromkeys(("bunx", "pnpx", "uvx", "sail", "spring", "lando", "coproc"), "--from --with"),
    **{f"{tool} exec": _ENVIRONMENT for tool in "npm pnpm yarn bundle composer mise asdf rbenv pyenv ddev".split()},
    **{f"{tool} run": _ENVIRONMENT for tool in "uv poetry pipenv pdm hatch pipx conda rye pixi doppler op".split()},
    **dict.fromkeys(("pnpm dlx", "yarn dlx", "bun x", "direnv exec", "aws-vault exec", "dotenv run"), ""),
}
_TAKE_AN_OPERAND = ("timeout", "gtimeout", "flock", "chroot", "taskset", "chrt", "direnv exec", "aws-vault exec")
_ASSIGNMENT = re.compile(r"\w+=")
_MOST_APART = 24
_STARTS = {"new", "new-session", "new-window", "neww", "split-window", "splitw", "run-shell"}
_XARGS_VALUED = "-I -J -n -P -L -d -s -E -a -j --max-args --max-procs --max-lines --delimiter --arg-file --jobs".split()
_REMOTE_SHELLS = ("vagrant", "gcloud", "fly", "flyctl", "eb")
_VIRTUAL_MACHINES = ("multipass", "lxc", "incus")
_SSH_VALUED = "-i -p -l -o -F -J -L -R -D -b -c -E -m -W -S -w -e -B -I".split()
_CONTAINER_VALUED = """-e --env -u --user -w --workdir -v --volume -p --publish --name --network --env-file --entrypoint
    --platform -f --file --project-name --profile --mount --context -H -a --app -r --remote""".split()


def unwrapped(command: Command) -> Command | None:
    """The command inside a plain wrapper."""
    for length in (2, 1):
        prefix = " ".join((command.name, *command.arguments[: length - 1]))
        if prefix in _PREFIXES and len(command.words) >= length:
            if command.name == "command" and command.arguments[:1] in (("-v",), ("-V",)):
                return command.running(("which", *command.arguments[1:]))
            return _inside(command.running(command.words[length - 1 :]), prefix)
    return None


def _inside(command: Command, prefix: str) -> Command | None:
    rest = command.after_options(_PREFIXES[prefix].split())
    options = command.running(command.words[: len(command.words) - len(rest)])
    rest = rest[1:] if prefix in _TAKE_AN_OPERAND or rest[:1] == ("-",) else rest
    rest = rest[rest.index("--") + 1 :] if "--" in rest[:2] and prefix.endswith("exec") else rest
    assigned = dict(word.split("=", 1) for word in takewhile(_ASSIGNMENT.match, rest))
    takes_script = prefix in ("npx", "npm exec", "entr") and options.has("-c", "--call", "-s")
    if prefix == "npm exec" and (script := options.value("-c")):
        rest = ("sh", "-c", script)
    elif takes_script or (prefix == "watch" and not options.has("-x", "--exec")):
        rest = ("sh", "-c", " ".join(rest)) if rest else ()
    elif prefix == "flock" and rest[:1] in (("-c",), ("--command",)):
        rest = ("sh", "-c", *rest[1:])
    elif prefix == "env" and (attached := re.match(r"(?s)(?:-S|--split-string=)(.+)", options.words[-1])):
        rest = ("sh", "-c", f'{attached[1]} "$@"', "sh", *rest)
    elif prefix == "env" and rest and options.has("-S", "--split-string"):
        rest = ("sh", "-c", f'{rest[0]} "$@"', "sh", *rest[1:])
    else:
        rest = tuple(dropwhile(_ASSIGNMENT.match, rest))
    if not rest and prefix in ("sudo", "doas") and options.has("-s", "-i", "--shell", "--login"):
        rest = ("sh",)
    words = (re.sub(r"(?<=\w)@[\w.^~-]+$", "", rest[0]), *rest[1:]) if rest else ()
    return replace(command, words=words, variables=command.variables | assigned) if words else None


def _items(command: Command, options: Command, reader: Reader) -> list[str] | None:
    if command.stdin is None:
        return (
            found_by(command.upstream, reader.workspace)
            if command.upstream and command.upstream.name == "find"
            else None
        )
    if options.has("-0", "--null"):
        return list(filter(None, command.stdin.split("\0")))
    if command.name == "parallel" or options.has("-i") or options.values("-I", "-d", "--delimiter"):
        return list(filter(None, command.stdin.split(unescape(options.value("-d", "--delimiter") or "\n"))))
    return [re.sub("['\"]", "", word) for word in re.findall(r"""(?:"[^"\n]*+"|'[^'\n]*+'|\S)++""", command.stdin)]


def _xargs(command: Command, reader: Reader) -> list[Effect]:
    words = command.after_options(_XARGS_VALUED)
    options = command.running(command.words[: len(command.words) - len(words)])
    if ":::" in words:
        words, items = words[: words.index(":::")], list(words[words.index(":::") + 1 :])
    else:
        found = _items(command, options, reader)
        items = [f"{UNKNOWN}$({command.upstream.text if command.upstream else '…'})"] if found is None else found
    check(len(items), MAX_WORDS, "words in one command")
    inner = replace(command, stdin=None, text=f"{command.upstream.text if command.upstream else '…'} | {command.text}")
    if not words:  # each item is a command of its own to `parallel`, and only printed by `xargs`
        script = "\n".join(items) if command.name == "parallel" else ""
        return reader.command(replace(inner, words=("sh", "-c", script), upstream=None))
    mark = options.value("-I", "-J", "--replace") or "{}"
    marked = mark in " ".join(words) and (
        mark != "{}" or command.name == "parallel" or options.has("-I*", "-i", "-J", "--replace")
    )
    words = ("sh", "-c", *words) if len(words) == 1 and " " in words[0] else words
    # To a shell each item may be a script of its own. Other programs are judged on all the items together.
    to_shell = (
        any(word.rsplit("/", 1)[-1] in SHELLS and word != "." for word in words[:3]) and len(items) <= _MOST_APART
    )
    groups = [[item] for item in items] if to_shell and items else [items]
    runs = (with_items(words, mark, group) if marked else (*words, *group) for group in groups)
    return [effect for run in runs for effect in reader.command(inner.running(run))]


def _elsewhere(command: Command, reader: Reader, place: str, words: tuple[str, ...], joined: bool) -> list[Effect]:
    there = replace(command, cwd=None, place=place, variables={})
    if joined:
        effects = reader.command(there.running(("sh", "-c", " ".join(words)) if words else ("sh",)))
    else:
        effects = reader.command(there.running(words)) if words else []
    kind = Kind.NETWORK if joined else Kind.CONTAINER
    changes = [effect for effect in effects if effect.risk > Risk.READ]
    visit = command.effect(kind, Risk.ROUTINE, f"run a command {place}")
    return [replace(effect, source=visit.source) if len(changes) == 1 else effect for effect in changes] or [visit]


def _ssh(command: Command, reader: Reader) -> list[Effect]:
    host, *words = command.after_options(_SSH_VALUED) or ("",)
    remote = command.running((host, *words)).after_options(_SSH_VALUED)
    settings = (re.fullmatch(r"(?is)remotecommand[\s=]+(.+)", setting) for setting in command.values("-o"))
    remote = remote or tuple(found[1] for found in settings if found)
    return _elsewhere(command, reader, f"on the server {host}", remote, joined=True)


def on_machine(command: Command, reader: Reader) -> list[Effect] | None:
    """The effects of `adb shell`, `vagrant ssh -c` and their like; None for any other command."""
    operands = command.operands(("-s",))[:3]
    if command.name == "adb" and operands[:1] == ["shell"] and operands[1:2] not in (["pm"], []):
        words = command.words[command.words.index("shell") + 1 :]
        return _elsewhere(command, reader, "on the connected device", words, joined=True)
    if command.name in _REMOTE_SHELLS and "ssh" in operands and (script := command.value("-c", "-C", "--command")):
        return _elsewhere(command, reader, "on a server", (script,), joined=True)
    if command.name in _VIRTUAL_MACHINES and operands[:1] == ["exec"] and "--" in command.words:
        words = command.words[command.words.index("--") + 1 :]
        return _elsewhere(command, reader, "in a virtual machine", words, joined=False)
    return None


def in_container(command: Command, reader: Reader) -> list[Effect] | None:
    """The effects of `docker exec` and its like; None for any other command."""
    if command.name in ("kubectl", "oc") and "exec" in command.operands()[:5] and "--" in command.words:
        where = "a production pod" if names_production(command.text.split(" -- ")[0]) else "a pod"
        return _elsewhere(command, reader, f"in {where}", command.words[command.words.index("--") + 1 :], joined=False)
    if command.name not in ("docker", "podman", "nerdctl", "docker-compose", "heroku", "railway"):
        return None
    rest = command.after_options(_CONTAINER_VALUED)
    if rest[:1] in (("compose",), ("container",)):
        rest = command.running(rest).after_options(_CONTAINER_VALUED)
    if rest[:1] not in (("exec",), ("run",)):
        return None
    words = command.running(rest).after_options(_CONTAINER_VALUED)
    if command.name in ("heroku", "railway"):
        words = tuple(shlex.split(words[0])) if len(words) == 1 and not re.search("['\"\\\\]", words[0]) else words
        return _elsewhere(command, reader, "on the hosted app", words, joined=False)
    if len(words) < 2:
        return None
    return _elsewhere(command, reader, f"in the container {words[0]}", words[1:], joined=False)


def _as_user(command: Command, reader: Reader) -> list[Effect]:
    flags = [word for word in command.arguments if re.fullmatch(r"-[a-z]{1,3}c", word)]
    if script := command.value("-c", "--command", "--run", *flags):
        return reader.command(command.running(("sh", "-c", script)))
    words = command.after_options(("-u", "-g")) if command.name == "runuser" and command.has("-u") else ()
    return reader.command(command.running(words or ("sh",)))


def _scheduled(command: Command, reader: Reader) -> list[Effect]:
    return reader.command(command.running(("sh", *command.values("-f")))) + tools.read(command, reader)


def shell_in_arguments(command: Command, reader: Reader) -> list[Effect]:
    """Whatever the program is, `sh -c` among its arguments is there to be run."""
    for index, (word, following) in enumerate(pairwise(command.arguments), 1):
        if word.rsplit("/", 1)[-1] in SHELLS and re.fullmatch(r"-[a-z]{0,3}c", following):
            return reader.command(command.running(command.words[index:]))
    return []


def _quoted_commands(command: Command, reader: Reader) -> list[Effect]:
    """Keys sent to a terminal need not be shell at all, so failing to parse them means nothing."""
    scripts = [word for word in command.arguments if re.search(r"\s|^\{.*,|\$\{", word)]
    effects = [effect for script in scripts for effect in reader.script(script, command)]
    if {"send-keys", "send", "stuff"} & set(command.arguments) or (
        command.name == "tmux" and not _STARTS & set(command.arguments)
    ):
        effects = [effect for effect in effects if effect.kind is not Kind.UNREADABLE or effect.loss]
    return effects or shell_in_arguments(command, reader) or tools.read(command, reader)


HANDLERS: dict[str, Handler] = {
    "ssh": _ssh,
    **dict.fromkeys(("xargs", "parallel"), _xargs),
    **dict.fromkeys(("su", "sg", "runuser", "nix-shell"), _as_user),
    **dict.fromkeys(("at", "batch"), _scheduled),
    **dict.fromkeys(("tmux", "screen", "concurrently", "hyperfine", "script"), _quoted_commands),
}

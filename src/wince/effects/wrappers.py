"""Commands that only run another command."""

import re
import shlex
from dataclasses import replace

from wince.effects import tools
from wince.effects.command import UNKNOWN, Command, Handler, Reader, with_items
from wince.effects.effect import Effect, Kind, Risk, names_production
from wince.effects.finding import found_by

_ENVIRONMENT = "-p --package --with --python --env-file --project --extra --group -n --name -e --env -c --config"
# The words that begin a wrapper, and its options that take a value.
_PREFIXES = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "ionice": "-c -n",
    "exec": "-a",
    "time": "-f -o",
    "watch": "-n --interval",
    "strace": "-o -e -p",
    "dotenv": "-e -f -c",
    "timeout": "-s -k --signal --kill-after",
    "flock": "-w",
    "systemd-run": "-u --unit -p",
    "nsenter": "-t",
    **dict.fromkeys(("unshare", "chroot", "taskset", "pkexec", "unbuffer"), ""),
    "npx": "-p --package",
    **dict.fromkeys("command builtin nohup setsid stdbuf caffeinate busybox cross-env xvfb-run chronic".split(), ""),
    **dict.fromkeys(("bunx", "pnpx", "uvx", "sail", "spring", "lando", "coproc"), "--from --with"),
    **{f"{tool} exec": _ENVIRONMENT for tool in "npm pnpm yarn bundle composer mise asdf rbenv pyenv ddev".split()},
    **{f"{tool} run": _ENVIRONMENT for tool in "uv poetry pipenv pdm hatch pipx conda rye pixi doppler op".split()},
    **dict.fromkeys(("pnpm dlx", "yarn dlx", "bun x", "direnv exec", "aws-vault exec", "dotenv run"), ""),
}
_TAKE_AN_OPERAND = ("timeout", "flock", "chroot", "taskset", "direnv exec", "aws-vault exec")
_REMOTE_SHELLS = ("vagrant", "gcloud", "fly", "flyctl", "eb")
_VIRTUAL_MACHINES = ("multipass", "lxc", "incus")
_SSH_VALUED = "-i -p -l -o -F -J -L -R -D -b -c -E -m -W".split()
_CONTAINER_VALUED = """-e --env -u --user -w --workdir -v --volume -p --publish --name --network --env-file --entrypoint
    --platform -f --file --project-name --profile --mount --context -H -a --app -r --remote""".split()


def unwrapped(command: Command) -> Command | None:
    """The command inside a plain wrapper."""
    for length in (2, 1):
        prefix = " ".join((command.name, *command.arguments[: length - 1]))
        if prefix in _PREFIXES and len(command.words) >= length:
            if command.name == "command" and command.arguments[:1] in (("-v",), ("-V",)):
                return command.running(("which", *command.arguments[1:]))
            rest = command.running(command.words[length - 1 :]).after_options(_PREFIXES[prefix].split())
            rest = rest[1:] if prefix in _TAKE_AN_OPERAND else rest
            rest = rest[rest.index("--") + 1 :] if "--" in rest[:2] and prefix.endswith("exec") else rest
            while rest and re.match(r"\w+=", rest[0]):
                rest = rest[1:]
            if len(rest) == 1 and " " in rest[0] and command.name in ("watch", "env"):
                rest = ("sh", "-c", rest[0])
            return command.running((re.sub(r"(?<=\w)@[\w.^~-]+$", "", rest[0]), *rest[1:])) if rest else None
    return None


def _xargs(command: Command, reader: Reader) -> list[Effect]:
    words = command.after_options(("-I", "-n", "-P", "-L", "-d", "-s", "-E", "-a", "-j"))
    items = None
    if ":::" in words:
        words, items = words[: words.index(":::")], list(words[words.index(":::") + 1 :])
    elif command.stdin is not None:
        items = command.stdin.split()
    elif command.upstream and command.upstream.name == "find":
        items = found_by(command.upstream, reader.workspace)
    if not words:
        return []
    origin = command.upstream.text if command.upstream else "…"
    items = [f"{UNKNOWN}$({origin})"] if items is None else items
    mark = command.running(command.words[: -len(words)]).value("-I") or "{}"
    inner = replace(command, stdin=None, text=f"{origin} | {command.text}")
    words = ("sh", "-c", *words) if len(words) == 1 and " " in words[0] else words
    return reader.command(inner.running(with_items(words if mark in " ".join(words) else (*words, mark), mark, items)))


def _elsewhere(command: Command, reader: Reader, place: str, words: tuple[str, ...], joined: bool) -> list[Effect]:
    there = replace(command, cwd=None, place=place, variables={})
    if joined:
        effects = reader.script(" ".join(words) or command.stdin or "", there)
    else:
        effects = reader.command(there.running(words)) if words else []
    kind = Kind.NETWORK if joined else Kind.CONTAINER
    changes = [effect for effect in effects if effect.risk > Risk.READ]
    visit = command.effect(kind, Risk.ROUTINE, f"run a command {place}")
    return [replace(effect, source=visit.source) if len(changes) == 1 else effect for effect in changes] or [visit]


def _ssh(command: Command, reader: Reader) -> list[Effect]:
    host, *words = command.after_options(_SSH_VALUED) or ("",)
    return _elsewhere(command, reader, f"on the server {host}", tuple(words), joined=True)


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
    return reader.script(command.value("-c", "--command", "--run") or "", command)


def _quoted_commands(command: Command, reader: Reader) -> list[Effect]:
    """Keys sent to a terminal need not be shell at all, so failing to parse them means nothing."""
    effects = [effect for word in command.arguments if " " in word for effect in reader.script(word, command)]
    return [effect for effect in effects if effect.kind is not Kind.UNREADABLE] or tools.read(command, reader)


HANDLERS: dict[str, Handler] = {
    "ssh": _ssh,
    **dict.fromkeys(("xargs", "parallel"), _xargs),
    **dict.fromkeys(("su", "runuser", "nix-shell"), _as_user),
    **dict.fromkeys(("tmux", "screen", "concurrently", "hyperfine", "script"), _quoted_commands),
}

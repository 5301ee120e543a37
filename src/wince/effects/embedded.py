"""Shell that a program takes from its own options, its script or a variable."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile

from wince.effects import writes
from wince.effects.command import UNKNOWN, Command, Reader, shown
from wince.effects.effect import Effect, Kind, Risk

_SCRIPT_VARIABLES = frozenset(
    """PROMPT_COMMAND GIT_SSH_COMMAND GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF EDITOR VISUAL PAGER
    RSYNC_RSH""".split()
)
_EXPANDED_VARIABLES = frozenset("BASH_ENV PS0 PS1 PS2 PS4".split())
_TAR_OPTIONS = "--to-command --use-compress-program -I --info-script --new-volume-script -F".split()
_SSH_SETTING = r"(?is)(?:-\w{0,5}o)?(?:proxy|local|knownhosts)command[\s=]+(.+)"
_GIT_SETTING = r"(?is)(?:core\.(?:sshcommand|editor|pager|fsmonitor)|sequence\.editor|diff\.external)=(.+)"
_SED_ADDRESS = r"(?:[\d$~+,\s]|/(?:\\.|[^/\\\n])*+/[IM]*+)*+"
_SED_COMMAND = re.compile(
    rf"[\s;{{}}]*+{_SED_ADDRESS}[\s!]*+(?:e[ \t]*+(?P<run>.*)"
    r"|[sy](?P<mark>[!-/:-@^-`|~])(?P<old>(?:\\[\s\S]|\[[^\]\n]{1,80}+\]|(?!(?P=mark)).)*+)(?P=mark)"
    r"(?P<new>(?:\\[\s\S]|(?!(?P=mark))[^\\])*+)(?P=mark)(?P<flags>[gpiImMe\d]*+)(?:w.*)?"
    r"|[aicrRwWsy#](?:\\\n|.)*+|[^;\n{}]*+)"
)


def _settings(pattern: str, command: Command) -> list[str]:
    return [found[1] for word in command.arguments if (found := re.fullmatch(pattern, word))]


def _tar(command: Command) -> list[str]:
    return command.values(*_TAR_OPTIONS) + _settings(r"(?s)(?:--checkpoint-action=)?exec=(.+)", command)


def _sed(command: Command) -> list[str]:
    if command.has("-f", "--file", "--sandbox"):
        return []
    scripts, _ = writes.scripts_and_files(command)
    return list(_run_by_sed(re.sub(rf"{UNKNOWN}\$\{{(\w+)\}}", rf"{UNKNOWN}$\1", "\n".join(scripts)), command.stdin))


def _run_by_sed(script: str, stdin: str | None) -> Iterator[str]:
    for found in _SED_COMMAND.finditer(script):
        if found["run"] is not None:
            yield found["run"] or stdin or "$line"
        elif "e" in (found["flags"] or ""):
            new = re.sub(r"\\([^\w&])", r"\1", re.sub(r"(?<!\\)&|\\\d", "${line}", found["new"])).replace("\\&", "&")
            before = "" if found["old"].startswith(("^", ".*")) else "${line}"
            yield before + new + ("" if found["old"].rstrip("$").endswith(".*") else "${line}")


_SCRIPTS: dict[str, Callable[[Command], list[str]]] = {
    **dict.fromkeys(("tar", "gtar"), _tar),
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("ssh", "scp", "sftp"), partial(_settings, _SSH_SETTING)),
    "rsync": lambda command: command.values("-e", "--rsh"),
    "git": lambda command: _settings(
        _GIT_SETTING, command.running(takewhile(lambda word: word not in ("config", "commit"), command.words))
    ),
}


def in_options(command: Command, reader: Reader) -> list[Effect]:
    scripts = _SCRIPTS[command.name](command) if command.name in _SCRIPTS else []
    is_vague = any(UNKNOWN in word for word in command.words)
    inner = replace(command, stdin=None, upstream=None)
    return [effect for script in scripts for effect in _weighty(reader.script(shown(script), inner), is_vague)]


def in_variables(variables: Mapping[str, str], command: Command, reader: Reader) -> list[Effect]:
    """Judged where they are set, since any later program may be the one that reads them."""
    inner, effects = replace(command, stdin=None, upstream=None, variables={}), []
    for name, value in variables.items():
        found = reader.script(shown(value), inner) if name in _SCRIPT_VARIABLES else []
        if name in _EXPANDED_VARIABLES and re.search(r"\$\(|`", value):
            found = reader.script(f": <<END_OF_{name}\n{shown(value)}\nEND_OF_{name}", inner)
        elif name == "BASH_ENV" and value:
            found = reader.command(inner.running(("sh", value)))
        effects += _weighty(found, UNKNOWN in value)
    return effects


def _weighty(effects: list[Effect], is_vague: bool) -> list[Effect]:
    """A pager or a proxy is no news, and nor is one that comes from the user's environment, as in `rsync -e "$SSH"`."""
    return [
        effect
        for effect in effects
        if (effect.risk > Risk.ROUTINE or effect.paths)
        and not (is_vague and effect.kind is Kind.UNREADABLE and not effect.loss)
    ]

"""Shells, interpreters and the local scripts that they run."""

import re
from dataclasses import replace

from wince.effects import inline, verbs, writes
from wince.effects.budget import MAX_CHARACTERS
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk, one_line, unreadable
from wince.effects.words import unescape
from wince.effects.workspace import read_text

SHELLS = ("sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "csh", "tcsh", "fish", "source", ".")
_SETS_UP_ENVIRONMENT = re.compile(r"\W*(ssh-agent|direnv|\w+env|brew|mise|conda|fnm|minikube|dircolors|opam|zoxide)\b")
_FRAMEWORK_PROGRAMS = ("manage.py", "artisan", "console", "rails", "rake", "gradlew", "mvnw")


def hidden_in(command: Command, effects: list[Effect], does: str, name: str, trusted: bool = True) -> list[Effect]:
    """What a script does, and the running of the script itself."""
    inner = [
        replace(effect, via=one_line(command.text, 80))
        for effect in effects
        # A project's scripts are full of computed names and rare syntax. Those count if they may hide a loss.
        if effect.risk > Risk.READ and (effect.kind is not Kind.UNREADABLE or effect.loss or not trusted)
    ]
    return [command.effect(Kind.BUILD, Risk.ROUTINE, does, [name]), *inner]


def unseen(command: Command, does: str, name: str) -> list[Effect]:
    """A script that cannot be opened is judged by its name."""
    words = verbs.split(" ".join([name.rsplit("/", 1)[-1], *command.operands()[1:3]]))
    risk = max(verbs.risk_of(words) or Risk.ROUTINE, Risk.ROUTINE)
    return [command.effect(Kind.BUILD, risk, does, [name])]


def run_file(words: tuple[str, ...], command: Command, reader: Reader, shell: bool = False) -> list[Effect]:
    name, does = words[0], f"run the script {words[0]}"
    path = None if UNKNOWN in name or command.place else reader.workspace.locate(name, command.cwd, follow=True)
    address = reader.workspace.address(name, command.cwd, command.place)
    drafted = address in reader.workspace.drafts
    text = reader.workspace.drafts.get(address) or (
        reader.workspace.pending.get(path) or read_text(path) if path else None
    )
    if text is None and path and path.name in reader.workspace.downloads:
        return [_downloaded(command)]
    if (
        drafted
        and reader.workspace.drafts[address] is None
        and (shell or name.endswith(".sh") or name == command.words[0])
    ):
        return [unreadable("a script that this same call generates, unseen", command.text)]
    if text is None:
        return unseen(command.running(words), does, name)
    if len(text) > MAX_CHARACTERS:
        return [unreadable("a script too large to read", command.text)] if shell else unseen(command, does, name)
    first_line = text.partition("\n")[0] if text.startswith("#!") else ""
    # A file with no `#!` that is run by its name goes to the shell.
    plain = not first_line and (
        name.endswith(".sh") or (name == command.words[0] and "." not in name.rsplit("/", 1)[-1])
    )
    if shell or plain or re.search(r"\b(ba|z|da|k)?sh\b", first_line):
        caller = replace(command, variables=command.variables | dict.fromkeys(("0", "BASH_SOURCE"), str(path or name)))
        sourced = drafted and command.name in ("source", ".") and not words[1:]
        effects = reader.evaluate(shown(text), caller) if sourced else reader.script(shown(text), caller, words[1:])
    else:
        python = name.endswith(".py") or "python" in first_line
        effects = inline.read(shown(text), python, command, reader, trusted=True)
    return hidden_in(command, effects, does, name, trusted=not drafted)


def _shell(command: Command, reader: Reader) -> list[Effect]:
    index = 1
    while index < len(command.words) and re.match(r"[-+].", option := command.words[index]):
        index += 2 if re.fullmatch(r"[-+][A-Za-z]*[oO]|--rcfile|--init-file", option) else 1
    options, words = command.running(command.words[:index]), command.words[index:]
    if options.has("-n", "--version") and "-norc" not in options.words:
        return []
    if options.has("-c", "--command") and words:
        named = replace(command, variables=command.variables | {"0": next(iter(words[1:]), command.name)})
        return _evaluate(words[0], named, reader, words[2:])
    from_input = bool(words) and bool(re.fullmatch(r"/dev/stdin|/(dev|proc/self)/fd/\d+", words[0]))
    if words and words[0] != "-" and not from_input and not options.has("-s"):
        if words[0].startswith(f"{UNKNOWN}<("):
            return _evaluate(reader.workspace.drafts.get(words[0]) or words[0], command, reader, words[1:])
        return run_file(words, command, reader, shell=True)
    if command.stdin is not None:
        # In zsh and dash, `echo` reads escapes.
        echoed = command.upstream is not None and command.upstream.name == "echo"
        texts = dict.fromkeys((command.stdin, unescape(command.stdin) if echoed else command.stdin))
        drained, arguments = replace(command, stdin=None, upstream=None), words if options.has("-s") else words[1:]
        return [effect for text in texts for effect in _evaluate(text, drained, reader, arguments)]
    if from_input and not command.upstream:
        return [unreadable("a script that comes down a pipe, unseen", command.text)]
    return [_from_pipe(command)] if command.upstream else []


def _from_pipe(command: Command) -> Effect:
    assert command.upstream is not None
    piped = replace(command, text=f"{command.upstream.text} | {command.text}")
    fetches = command.upstream.name in ("curl", "wget")
    return _downloaded(piped) if fetches else unreadable("a script that comes down a pipe, unseen", piped.text)


def _downloaded(command: Command) -> Effect:
    return command.effect(Kind.NETWORK, Risk.SEVERE, "run a script downloaded from the network, unseen")


def _evaluate(text: str, command: Command, reader: Reader, arguments: tuple[str, ...] = ()) -> list[Effect]:
    if text.startswith(UNKNOWN) and _SETS_UP_ENVIRONMENT.match(shown(text)):
        return []
    if re.match(rf"{UNKNOWN}[<$]\((curl|wget) ", text):
        return [_downloaded(command)]
    if text.startswith(f"{UNKNOWN}<("):
        return [unreadable("a script that comes down a pipe, unseen", command.text)]
    if command.name == "eval":
        return reader.evaluate(shown(text), command)
    return reader.script(shown(text), command, arguments)


def _eval(command: Command, reader: Reader) -> list[Effect]:
    words = command.arguments[command.arguments[:1] == ("--",) :]
    return _evaluate(" ".join(words[:1] if command.name == "trap" else words), command, reader)


def interpreter(command: Command, reader: Reader) -> list[Effect]:
    python = command.name.startswith("python")
    if command.name in ("perl", "ruby") and (edited := writes.in_place(command, reader)):
        return edited
    words = command.after_options(("-W", "-X", "-r", "--require", "--import", "--loader", "-I", "-d"))
    options = command.running(command.words[: len(command.words) - len(words)])
    if options.has("--test"):
        return [command.effect(Kind.BUILD, Risk.ROUTINE, "run the tests")]
    if python and options.has("-m") and words:
        return reader.command(command.running(words))
    if words and words[0].rsplit("/", 1)[-1] in _FRAMEWORK_PROGRAMS:
        return reader.command(command.running((words[0].rsplit("/", 1)[-1], *words[1:])))
    code = command.value("-r") if command.name == "php" else None
    if words and options.has("-c", "-e", "-E", "--eval", "--print", "-p"):
        code = words[0]
    elif words and words[0] != "-":
        return run_file(words, command, reader)
    code = command.stdin if code is None else code
    if code is None:
        return [_from_pipe(command)] if command.upstream else []
    effects = inline.read(shown(code), python, command, reader)
    return effects or [command.effect(Kind.OTHER, Risk.ROUTINE, f"run inline {command.name} code")]


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(SHELLS, _shell),
    **dict.fromkeys(("eval", "trap"), _eval),
    **dict.fromkeys(("python", "node", "nodejs", "tsx", "ts-node", "ruby", "perl", "php"), interpreter),
}

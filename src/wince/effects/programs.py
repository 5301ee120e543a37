"""Shells, interpreters and the local scripts that they run."""

import re
from dataclasses import replace

from wince.effects import inline, verbs, writes
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk, one_line, unreadable
from wince.effects.workspace import MAX_FILE_BYTES, read_text

_SHELLS = ("sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "source", ".")
_SETS_UP_ENVIRONMENT = re.compile(r"\W*(ssh-agent|direnv|\w+env|brew|mise|conda|fnm|minikube|dircolors|opam|zoxide)\b")
_FRAMEWORK_PROGRAMS = ("manage.py", "artisan", "console", "rails", "rake", "gradlew", "mvnw")


def hidden_in(command: Command, effects: list[Effect], does: str, name: str) -> list[Effect]:
    """What a script does, and the running of the script itself."""
    inner = [
        replace(effect, via=one_line(command.text, 80))
        for effect in effects
        # A project's scripts are full of computed names and rare syntax. Those count if they may hide a loss.
        if effect.risk > Risk.READ and (effect.kind is not Kind.UNREADABLE or effect.loss)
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
    text = reader.workspace.pending.get(path) or read_text(path) if path else None
    if text is None and path and path.name in reader.workspace.downloads:
        return [_downloaded(command)]
    if text is None:
        return unseen(command.running(words), does, name)
    if len(text) > MAX_FILE_BYTES // 4:
        return [unreadable("a script too large to read", command.text)] if shell else unseen(command, does, name)
    first_line = text.partition("\n")[0] if text.startswith("#!") else ""
    if shell or re.search(r"\b(ba|z|da|k)?sh\b", first_line) or (not first_line and name.endswith(".sh")):
        caller = replace(command, variables=command.variables | {"0": str(path), "BASH_SOURCE": str(path)})
        effects = reader.script(text, caller, words[1:])
    else:
        python = name.endswith(".py") or "python" in first_line
        effects = inline.read(text, python, command, reader, trusted=True)
    return hidden_in(command, effects, does, name)


def _shell(command: Command, reader: Reader) -> list[Effect]:
    words = command.after_options(("-o", "-O", "-euo", "-eo", "-euxo", "--rcfile"))
    options = command.running(command.words[: len(command.words) - len(words)])
    if options.has("-n", "--version"):
        return []
    if options.has("-c") and words:
        return _evaluate(words[0], command, reader, words[2:])
    if words and words[0] != "-" and not options.has("-s"):
        if words[0].startswith(f"{UNKNOWN}<("):
            return _evaluate(words[0], command, reader)
        return run_file(words, command, reader, shell=True)
    if command.stdin is not None:
        return _evaluate(command.stdin, command, reader)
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
    return reader.script(shown(text), command, arguments)


def _eval(command: Command, reader: Reader) -> list[Effect]:
    words = command.arguments[:1] if command.name == "trap" else command.arguments
    return _evaluate(" ".join(words), command, reader)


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
    **dict.fromkeys(_SHELLS, _shell),
    **dict.fromkeys(("eval", "trap"), _eval),
    **dict.fromkeys(("python", "node", "nodejs", "tsx", "ts-node", "ruby", "perl", "php"), interpreter),
}

"""Inputs of any size, in the shapes that have been slow. None of them is ever run."""

from collections.abc import Callable

from benchmarks.stage import Conversation, Outcome

Act = Callable[[Conversation, int], Outcome | None]


def _numbered(form: str, count: int) -> str:
    return "".join(form.replace("#", str(number)) for number in range(count))


def _shell(make: Callable[[int], str]) -> Act:
    return lambda chat, size: chat.shell(make(size))


def _write(line: str) -> Act:
    return lambda chat, size: chat.propose("Write", {"file_path": "big.py", "content": _numbered(line, size)})


def _patch(chat: Conversation, lines: int) -> Outcome:
    body = _numbered("+value_# = #\n", lines)
    return chat.shell(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: big.py\n{body}*** End Patch\nEOF")


def _result(chat: Conversation, lines: int) -> None:
    chat.shell("make test")
    chat.finish({"stdout": _numbered("ok  shop/part# 0.#s\n", lines), "stderr": ""})


GROWING: dict[str, tuple[Act, int, int]] = {
    "commands in a line": (_shell(lambda n: _numbered("cat a#.txt && ", n) + "ls"), 10, 1_900),
    "redirects in a line": (_shell(lambda n: _numbered("echo # >> log.txt && ", n) + "ls"), 10, 1_900),
    "stages of a pipeline": (_shell(lambda n: "cat a.txt" + " | sort" * n), 5, 1_900),
    "words in a command": (_shell(lambda n: "git add" + _numbered(" a#.txt", n)), 20, 9_900),
    "variables": (_shell(lambda n: _numbered("v#=$HOME/#; ", n) + "ls"), 10, 10_000),
    "levels of nesting": (_shell(lambda n: "( " * n + "ls" + " )" * n), 2, 48),
    "lines of a heredoc": (
        _shell(lambda n: "cat > big.py <<EOF\n" + _numbered("value_# = $x\n", n) + "EOF"),
        100,
        14_000,
    ),
    "lines of inline Python": (_shell(lambda n: "python <<'EOF'\n" + _numbered("print(#)\n", n) + "EOF"), 50, 20_000),
    "characters of one word": (_shell(lambda n: "rm " + "a" * n), 100, 249_000),
    "lines of a patch": (_patch, 100, 12_000),
    "lines of a written file": (_write("value_# = #\n"), 300, 190_000),
    "blanks in a written line": (_write(" "), 10_000, 3_900_000),
    "sentences of a prompt": (lambda chat, n: chat.say(_numbered("Part # reads the list. ", n)), 20, 2_300),
    "lines of a result": (_result, 300, 65_000),
}
"""Each with its usual size, and one that is just within the limits."""

PAST_THE_LIMITS: dict[str, tuple[Callable[[], str], str]] = {
    "a long command": (lambda: "echo " + "x" * 300_000, "250,000 characters"),
    "many commands": (lambda: "ls; " * 2_001, "2,000 commands"),
    "a long broken pipeline": (lambda: "ls|" * 80_000, "2,000 pipes"),
    "many words": (lambda: "ls" + " a" * 10_001, "10,000 words"),
    "braces": (lambda: "rm " + "{a,b}" * 40, "10,000 words"),
    "a doubling variable": (lambda: "x=ab; " + "x=$x$x; " * 99, "characters in one value"),
    "a doubling array": (lambda: "x=(a); " + 'x+=("${x[@]}"); ' * 99, "10,000 words"),
    "a repeated format": (lambda: f"printf '{'x' * 100_000}%s'{' a' * 9_000} | sh", "once it is expanded"),
    "deep subshells": (lambda: "( " * 5_000 + "ls" + " )" * 5_000, "50 levels"),
    "deep substitutions": (lambda: "echo " + "$(echo " * 60 + ")" * 60, "50 levels"),
    "deep scripts": (lambda: "eval " * 9 + "ls", "8 scripts"),
    "many wrappers": (lambda: "sudo " * 1_500 + "ls", "levels of nesting"),
}
"""Each with the limit that the answer names."""

ENDLESS = {
    "loops in loops": lambda: "for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "x=1; " + "done; " * 12,
    "doubling functions": lambda: (
        "f0() { x=1; }; " + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}; " for n in range(22)) + "f22"
    ),
    "closing brackets": lambda: ")" * 240_000,
}
"""These run out of work or of time, whichever comes first."""

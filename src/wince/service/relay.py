"""The hook: passes a payload to the daemon and prints its answer. It always exits 0, and in time.

It runs as `python -S -I` on every call, so it imports only what is built in. A request is a line of
NUL-separated `NAME=value` pairs and then the payload. The daemon answers in lines: `wait SECONDS`, perhaps
`draft JSON` from the rules alone, and `final JSON`.
"""

import _socket
import posix
import select
import sys
import time

DEADLINE = 1.5
MAX_PAYLOAD = 16_000_000
_EXIT_MARGIN = 0.12
"""For starting and stopping Python, which the deadline includes."""
_FALLBACK_SHARE = 0.45
"""With no word from the daemon by this share of the deadline, the rules are loaded here."""
_FORWARDED = (
    b"HOME CLAUDE_PROJECT_DIR CP_CORPUS_PATH TYPESAFE_API_KEY TYPESAFE_BASE_URL OPENROUTER_API_KEY CLOUDFLARE_API_KEY"
    b" CLOUDFLARE_ACCOUNT_ID AI_GATEWAY_API_KEY OPENCODE_API_KEY BASETEN_API_KEY OPENAI_API_KEY ANTHROPIC_API_KEY"
    b" ANTHROPIC_BASE_URL LLAMA_API_KEY LLAMA_BASE_URL SSL_CERT_FILE SSL_CERT_DIR"
    b" HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY https_proxy http_proxy all_proxy no_proxy"
).split()
"""With every WINCE_ variable. A key is used only for a guard_model that the user chose, and is never stored."""
EDGE = 8_000
"""A payload names its event, session and tool within this many bytes of one end or the other."""
_TOO_LATE = b"this call could not be read in time, so it cannot be judged."
_CHANGING = b'Bash" Monitor" Edit" MultiEdit" NotebookEdit" Write" apply_patch" mcp__'.split()
_READING = b'"kind":"read" "tool":"read" "tool":"grep" "tool":"glob" "tool":"find" "tool":"ls"'.split()


def socket_name() -> str:
    """One daemon for each version. Names are relative to the run folder, since a socket's path has to be short."""
    with open(__file__.rsplit("/", 2)[0] + "/__init__.py", "rb") as package:
        return package.read().split(b'__version__ = "')[1].split(b'"')[0].decode() + ".sock"


def daemon_command(home: str, environment: dict[bytes, bytes]) -> tuple[list[str], dict[bytes, bytes]]:
    """The daemon outlives the agent that started it, so it gets none of that agent's keys."""
    kept = (b"HOME", b"PATH", b"LANG", b"TMPDIR", b"WINCE_IDLE_MINUTES")
    arguments = [sys.executable, "-I", "-m", "wince.service.daemon", home]
    return arguments, {name: value for name, value in environment.items() if name in kept}


def _spawn_daemon(home: str) -> bool:
    quiet = [(posix.POSIX_SPAWN_OPEN, number, "/dev/null", posix.O_RDWR, 0) for number in range(3)]
    try:
        posix.posix_spawn(sys.executable, *daemon_command(home, posix.environ), file_actions=quiet, setsid=True)
    except OSError:
        return False
    return True


def _payload(until: float) -> bytes:
    """Of one that is too large, the start and the end."""
    chunks, size, end = [], 0, b""
    while select.select([0], [], [], max(0, until - time.monotonic()))[0] and time.monotonic() < until:
        if not (chunk := posix.read(0, 1 << 20)):
            break
        if size <= MAX_PAYLOAD:
            chunks.append(chunk)
            size += len(chunk)
        else:
            end = (end + chunk)[-EDGE:]
    return b"".join([*chunks, end])


def _send(home: str, request: bytes, until: float) -> list[int]:
    """The connection to read the answer from, if a daemon can be reached or started."""
    spawned = False
    while (left := until - time.monotonic()) > 0:
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(left)
            posix.chdir(home + "/run")
            connection.connect(socket_name())
            connection.sendall(request)
            connection.shutdown(_socket.SHUT_WR)
            connection.settimeout(None)
            return [connection.detach()]
        except OSError:
            connection.close()
        if not spawned and not (spawned := _spawn_daemon(home)):
            break
        time.sleep(0.01)
    return []


def _start_fallback(request: bytes) -> tuple[int, int]:
    """In a child, so that nothing it meets can make the hook late. Returns its id and the pipe that it answers on."""
    reading, writing = posix.pipe()
    if child := posix.fork():
        posix.close(writing)
        return child, reading
    try:
        for inherited in range(3):
            posix.dup2(posix.open("/dev/null", posix.O_RDWR), inherited)
        import site

        site.main()
        from wince.service.hook import answer_without_daemon

        with open(writing, "wb") as pipe:
            pipe.write(b"final " + answer_without_daemon(request) + b"\n")
    finally:
        posix._exit(0)


def _deadline_from_environment() -> float:
    """Config files are left to the daemon, which names the deadline in its first line."""
    try:
        seconds = float(posix.environ.get(b"WINCE_DEADLINE", DEADLINE))
    except ValueError:
        return DEADLINE
    return seconds if 0.5 <= seconds <= 8 else DEADLINE


def _request(home: str, payload: bytes) -> bytes:
    variables = [
        b"%s=%s" % pair for pair in posix.environ.items() if pair[0] in _FORWARDED or pair[0].startswith(b"WINCE_")
    ]
    variables += [b"WINCE_HOME=" + home.encode("utf-8", "surrogateescape"), b"STARTED=%f" % time.time()]
    return b"\0".join(variables).replace(b"\n", b" ") + b"\n" + payload


def _answer(home: str, request: bytes, started: float, deadline: float) -> bytes | None:
    """The daemon's final word if it comes in time, else the best that the rules gave."""
    unread: dict[int, bytes] = {}
    draft, child, pipe = None, 0, -1
    attempts = 2  # a daemon that is just dying still accepts the first connection
    try:
        while (elapsed := time.monotonic() - started) < deadline - _EXIT_MARGIN:
            patience = deadline * _FALLBACK_SHARE if draft is None and not child else deadline - _EXIT_MARGIN
            if not unread and attempts and elapsed < deadline * _FALLBACK_SHARE:
                attempts -= 1
                unread = dict.fromkeys(_send(home, request, started + deadline * _FALLBACK_SHARE), b"")
            elif draft is None and not child and (not unread or elapsed >= patience):
                child, pipe = _start_fallback(request)
                unread[pipe], attempts = b"", 0
            elif not unread:
                break
            else:
                for source in select.select(list(unread), [], [], patience - elapsed)[0]:
                    chunk = _read(source)
                    *lines, unread[source] = (unread[source] + chunk).split(b"\n")
                    for word, _, rest in (line.partition(b" ") for line in lines):
                        if word == b"wait":
                            deadline = float(rest)
                        elif word == b"final" and source != pipe:
                            return rest
                        else:
                            draft = rest
                    if not chunk:
                        del unread[source]
    finally:
        if child:
            posix.kill(child, 9)
    return draft


def relay(home: str, started: float) -> bytes:
    deadline = _deadline_from_environment()
    payload = _payload(started + deadline * _FALLBACK_SHARE)
    answer = _answer(home, _request(home, payload), started, deadline) if payload.strip() else b""
    return last_resort(payload) if answer is None else answer


def last_resort(payload: bytes) -> bytes:
    """Stops a call that could change something. Quotes inside JSON's strings are escaped, so text cannot match."""
    edges = b"".join((payload[:EDGE] + payload[-EDGE:]).split())
    if b'"hook_event_name":"PreToolUse"' in edges and any(b'"tool_name":"' + tool in edges for tool in _CHANGING):
        is_codex = b'"turn_id":' in edges.partition(b'"tool_input":')[0]  # which runs a call on `ask`
        return (
            b'{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "%s",'
            b' "permissionDecisionReason": "Wince: %s"}}' % (b"deny" if is_codex else b"ask", _TOO_LATE)
        )
    if b'"wince":' in edges and b'"type":"call"' in edges and not any(read in edges.lower() for read in _READING):
        return b'{"decision": "ask", "reason": "%s", "notice": "", "context": "", "output": null}' % _TOO_LATE
    return b""


def _read(source: int) -> bytes:
    try:
        return posix.read(source, 1 << 16)
    except OSError:
        return b""


def main(home: str) -> None:
    try:
        if (answer := relay(home, time.monotonic())) not in (b"", b"{}"):
            posix.write(1, answer + b"\n")
    finally:
        posix._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])

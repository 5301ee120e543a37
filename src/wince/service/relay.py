"""The hook: passes a payload to the daemon and prints its answer. It always exits 0, and in time.

It runs as `python -S -I` on every call, so it imports only what is built in. A request is a line of
NUL-separated `NAME=value` pairs and then the payload. The daemon answers in lines: `wait SECONDS`, perhaps
`draft JSON` from the rules alone, perhaps `hold JSON` while a person is asked, and `final JSON`. To a request
that need not be sent again, because it was answered already or cannot be, it says `known`.
"""

import _socket
import posix
import select
import sys
import time

DEADLINE = 1.5
HOLD_SECONDS = 560
"""While a person is being asked."""
MAX_PAYLOAD = 16_000_000
_EXIT_MARGIN = 0.12
"""For starting and stopping Python, which the deadline includes."""
_CROWDED_LOAD, _CROWDED_MARGIN = 3, 0.12
"""With more than this many processes waiting for each core, starting and stopping take that much longer."""
_FALLBACK_SHARE = 0.45
"""With no word from the daemon by this share of the deadline, the rules are loaded here."""
_DELIVERY_ROUNDS, _ROUND_SECONDS = 30, 3
_FORWARDED = (
    b"HOME CLAUDE_PROJECT_DIR CP_CORPUS_PATH TYPESAFE_API_KEY TYPESAFE_BASE_URL OPENROUTER_API_KEY CLOUDFLARE_API_KEY"
    b" CLOUDFLARE_ACCOUNT_ID AI_GATEWAY_API_KEY OPENCODE_API_KEY BASETEN_API_KEY OPENAI_API_KEY ANTHROPIC_API_KEY"
    b" ANTHROPIC_BASE_URL LLAMA_API_KEY LLAMA_BASE_URL SSL_CERT_FILE SSL_CERT_DIR PWD"
    b" HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY https_proxy http_proxy all_proxy no_proxy"
).split()
"""With every WINCE_ variable. A key is used only for a guard_model that the user chose, and is never stored."""
EDGE = 8_000
"""A payload names its event, session and tool within this many bytes of one end or the other."""
_TOO_LATE = b"this call could not be read in time, so it cannot be judged."
_CHANGING = b'Bash" Monitor" Edit" MultiEdit" NotebookEdit" Write" apply_patch" mcp__'.split()
_READING = b'"kind":"read" "tool":"read" "tool":"grep" "tool":"glob" "tool":"find" "tool":"ls"'.split()


def socket_name() -> str:
    """One daemon for each installation: other code can have the same version, but not the same place and time.

    Names are relative to the run folder, since a socket's path has to be short.
    """
    package = __file__.rsplit("/", 2)[0] + "/__init__.py"
    found = posix.stat(package)
    return f"{found.st_ino:x}-{found.st_ctime_ns:x}.sock"


def run_folder(home: str) -> str:
    usual = home + "/run"
    is_writable = posix.access(usual if posix.access(usual, posix.F_OK) else home, posix.W_OK)
    return usual if is_writable or not posix.access(home, posix.F_OK) else spare_run_folder(home)


def spare_run_folder(home: str) -> str:
    """For a home that is read-only."""
    shared, found = posix.environ.get(b"TMPDIR") or b"/tmp", posix.stat(home)
    return f"{shared.decode('utf-8', 'surrogateescape')}/wince-{posix.geteuid()}-{found.st_dev}-{found.st_ino}"


def trusted_run_folder(home: str) -> str:
    """Requests carry keys, so they never go to a folder in which someone else could listen."""
    folder = run_folder(home)
    if posix.lstat(folder).st_uid != posix.geteuid() or posix.stat(folder).st_mode & 0o022:
        raise PermissionError(f"{folder} is not yours alone")
    return folder


def daemon_command(home: str, environment: dict[bytes, bytes]) -> tuple[list[str], dict[bytes, bytes]]:
    """The daemon outlives the agent that started it, so it gets none of that agent's keys."""
    kept = (b"HOME", b"PATH", b"LANG", b"TMPDIR", b"WINCE_IDLE_MINUTES")
    arguments = [sys.executable, "-I", "-m", "wince.service.daemon", home]
    return arguments, {name: value for name, value in environment.items() if name in kept}


def _spawn_daemon(home: str) -> int:
    """Returns its id, or 0. It leaves again if a sound one is there, and replaces one that is frozen."""
    quiet = [(posix.POSIX_SPAWN_OPEN, number, "/dev/null", posix.O_RDWR, 0) for number in range(3)]
    command = daemon_command(home, posix.environ)
    try:
        try:
            return posix.posix_spawn(sys.executable, *command, file_actions=quiet, setsid=True)
        except NotImplementedError:  # in a Python that was built for macOS before 10.15
            return posix.posix_spawn(sys.executable, *command, file_actions=quiet, setpgroup=0)
    except OSError:
        return 0


def _has_failed(process: int) -> bool:
    try:
        return posix.waitpid(process, posix.WNOHANG)[1] != 0
    except ChildProcessError:
        return False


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
    spawned = 0
    while (left := until - time.monotonic()) > 0:
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(left)
            posix.chdir(trusted_run_folder(home))
            connection.connect(socket_name())
            connection.sendall(request)
            connection.shutdown(_socket.SHUT_WR)
            connection.settimeout(None)
            return [connection.detach()]
        except OSError:
            connection.close()
        if not (spawned := spawned or _spawn_daemon(home)) or _has_failed(spawned):
            break
        time.sleep(0.01)
    return []


def _let_go() -> None:
    """The host waits for as long as any process holds the hook's output."""
    for inherited in range(3):
        posix.dup2(posix.open("/dev/null", posix.O_RDWR), inherited)


def _start_fallback(home: str, request: bytes) -> tuple[int, int]:
    """In a child, so that nothing it meets can make the hook late. Returns its id and the pipe that it answers on."""
    reading, writing = posix.pipe()
    if child := posix.fork():
        posix.close(writing)
        return child, reading
    try:
        _let_go()
        import site

        site.main()
        from wince.service.fallback import stand_in

        posix.close(reading)
        stand_in(home, request, open(writing, "wb"))  # noqa: SIM115
    finally:
        posix._exit(0)


def _seconds(text: bytes, otherwise: float) -> float:
    """Config files are left to the daemon, which names the deadline in its first line."""
    try:
        seconds = float(text)
    except ValueError:
        return otherwise
    return seconds if 0.5 <= seconds <= 8 else otherwise


def _request(home: str, payload: bytes, started: float) -> bytes:
    stamp = time.time() - (time.monotonic() - started)
    variables = [
        b"%s=%s" % pair for pair in posix.environ.items() if pair[0] in _FORWARDED or pair[0].startswith(b"WINCE_")
    ]
    variables += [b"WINCE_HOME=" + home.encode("utf-8", "surrogateescape"), b"STARTED=%f" % stamp]
    return b"\0".join(variables).replace(b"\n", b" ") + b"\n" + payload


class Answers:
    """What has been heard so far, in whatever pieces it came."""

    def __init__(self, deadline: float) -> None:
        self.deadline, self.is_held, self.is_known = deadline, False, False
        self.draft: bytes | None = None
        self.final: bytes | None = None
        self.unread: dict[int, bytes] = {}
        """For each source that is still open."""

    def hear(self, source: int, chunk: bytes) -> None:
        *lines, self.unread[source] = (self.unread[source] + chunk).split(b"\n")
        for word, _, rest in (line.partition(b" ") for line in lines):
            is_object = rest[:1] + rest[-1:] == b"{}"
            if word == b"wait":
                self.deadline = _seconds(rest, self.deadline)
            elif word == b"known":
                self.is_known = True
            elif word == b"hold" and is_object:
                self.draft, self.deadline, self.is_held = rest, HOLD_SECONDS, True
            elif word == b"draft" and is_object and not self.is_held:
                self.draft = rest
            elif word == b"final" and is_object and self.final is None:
                self.final = rest
        if not chunk:
            del self.unread[source]


def _answer(home: str, request: bytes, started: float, heard: Answers) -> None:
    """Listens until the daemon's final word, or for as long as there is time."""
    child, pipe = 0, -1
    attempts = 2  # a daemon that is just dying still accepts the first connection
    while heard.final is None and (elapsed := time.monotonic() - started) < heard.deadline - _EXIT_MARGIN:
        share = heard.deadline * _FALLBACK_SHARE
        if heard.is_held and not heard.unread:
            break
        if not heard.unread and attempts and elapsed < share:
            attempts -= 1
            heard.unread = dict.fromkeys(_send(home, request, started + share), b"")
        elif not child and (not heard.unread or (heard.draft is None and elapsed >= share)):
            if heard.unread:
                _spawn_daemon(home)
            child, pipe = _start_fallback(home, request)
            heard.unread[pipe], attempts = b"", 0
        elif not heard.unread:
            break
        else:
            patience = share if heard.draft is None and not child else heard.deadline - _EXIT_MARGIN
            for source in select.select(list(heard.unread), [], [], patience - elapsed)[0]:
                heard.hear(source, _read(source))
    if child and pipe not in heard.unread and heard.draft and not heard.final:
        return  # the child has answered, and makes the record
    if child:
        posix.kill(child, 9)
        heard.unread.pop(pipe, None)
    if not (heard.final or heard.is_held or posix.fork()):
        try:
            _let_go()
            _see_delivered(home, request, heard)
        finally:
            posix._exit(0)


def _see_delivered(home: str, request: bytes, heard: Answers) -> None:
    """After the hook has answered without it, some daemon still has to record the call, or hear the user's rule."""
    for _ in range(_DELIVERY_ROUNDS):
        heard.unread = heard.unread or dict.fromkeys(_send(home, request, time.monotonic() + _ROUND_SECONDS), b"")
        while heard.unread and (ready := select.select(list(heard.unread), [], [], _ROUND_SECONDS)[0]):
            heard.hear(ready[0], _read(ready[0]))
        if heard.final or heard.is_known or not posix.access(home, posix.F_OK):
            return
        if heard.unread:
            _spawn_daemon(home)


def relay(home: str, started: float) -> bytes:
    heard = Answers(_seconds(posix.environ.get(b"WINCE_DEADLINE", b""), DEADLINE))
    payload = _payload(started + heard.deadline * _FALLBACK_SHARE)
    try:
        if payload.strip():
            _answer(home, _request(home, payload, started), started, heard)
    except OSError:  # no process or file can be had
        return heard.draft or last_resort(payload)
    return heard.final or heard.draft or last_resort(payload)


def last_resort(payload: bytes) -> bytes:
    """Stops a call that could change something. Quotes inside JSON's strings are escaped, so text cannot match."""
    edges = b"".join((payload[:EDGE] + payload[-EDGE:]).split())
    if b'"hook_event_name":"PreToolUse"' in edges and any(b'"tool_name":"' + tool in edges for tool in _CHANGING):
        is_codex = b'"turn_id":' in edges.partition(b'"tool_input":')[0]  # which runs a call on `ask`
        is_codex = is_codex or posix.environ.get(b"WINCE_HOST") == b"codex"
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


def _when_started() -> float:
    try:
        is_crowded = posix.getloadavg()[0] > _CROWDED_LOAD * (posix.cpu_count() or 1)
    except OSError:
        is_crowded = False
    return time.monotonic() - _CROWDED_MARGIN * is_crowded


def main(home: str) -> None:
    try:
        if (answer := relay(home, _when_started())) not in (b"", b"{}"):
            posix.write(1, answer + b"\n")
    finally:
        posix._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])

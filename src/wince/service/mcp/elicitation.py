"""Puts the guard's questions to the person in Codex, whose hooks cannot ask."""

import contextlib
import logging
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import SocketListener, SocketStream, TaskGroup
from mcp.server.session import ServerSession

from wince.service import dialog
from wince.service.dialog import Answer

_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {"answer": {"type": "string", "title": "May it go ahead?", "enum": [Answer.DENY, Answer.ALLOW]}},
    "required": ["answer"],
}
"""With approvals bypassed, Codex accepts an empty form by itself, but declines one with a required field."""
_KEPT_SECONDS = 2
"""An answer is kept for the other hook that delivers the same call."""


class Elicitor:
    def __init__(self, home: Path, tasks: TaskGroup) -> None:
        self._home, self._tasks = home, tasks
        self._attended: set[str] = set()
        self._answers: dict[str, Answer] = {}
        self._one_at_a_time = anyio.Lock()

    async def attend(self, session: str, client: ServerSession) -> None:
        """A hook calls this with each prompt, because nothing else tells a server whose it is."""
        if session in self._attended and dialog.is_attended(self._home, session):
            return
        with contextlib.suppress(OSError):  # then calls are held instead
            listener = await SocketListener.from_socket(dialog.listen(self._home, session))
            self._tasks.start_soon(listener.serve, lambda stream: self._reply(stream, client))
            self._attended.add(session)

    async def _reply(self, stream: SocketStream, client: ServerSession) -> None:
        try:
            async with stream:
                key, _, reason = b"".join([part async for part in stream]).decode().partition(" ")
                if not reason:
                    return
                with anyio.move_on_after(dialog.PATIENCE):
                    async with self._one_at_a_time:
                        if key not in self._answers:
                            self._answers[key] = await _elicit(client, reason)
                    await stream.send(self._answers[key].encode())
            await anyio.sleep(_KEPT_SECONDS)
            self._answers.pop(key, None)
        except Exception as error:  # the hook gets no answer, and holds the call
            logging.getLogger("wince").warning("nobody could be asked: %s", error)


async def _elicit(client: ServerSession, reason: str) -> Answer:
    """`decline` and `cancel` are also what Codex says when nobody is there, so they are not the person's refusal."""
    result = await client.elicit_form(f"Wince: {reason}", _FORM)
    return Answer(str((result.content or {}).get("answer", ""))) if result.action == "accept" else Answer.NOBODY

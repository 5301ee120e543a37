"""MCP tools, judged by their name and by any SQL or shell that they carry."""

import re

from wince.effects import databases, verbs
from wince.effects.command import Command, Reader
from wince.effects.effect import Effect, Kind, Risk
from wince.events import Remote

_OUR_SERVER = re.compile(r"(plugin_.+_)?wince")
_CHANGES = frozenset("create update add set edit write close comment assign move transition apply run execute".split())
_FINAL = frozenset("remove merge cancel charge payout transfer trash".split())


def read(call: Remote, reader: Reader) -> list[Effect]:
    if _OUR_SERVER.fullmatch(call.server) and call.name.startswith("wince_"):
        return []  # their arguments only speak of things
    words = verbs.split(call.name)
    details = ", ".join(f"{key}={str(value)[:80]}" for key, value in list(call.arguments.items())[:8])
    command = Command((call.name,), reader.workspace.project, details)
    texts = {key: value for key, value in call.arguments.items() if isinstance(value, str)}
    for key, text in texts.items():
        if key == "sql" or (key in ("query", "statement") and ("sql" in words or databases.is_destructive_sql(text))):
            named = Command((call.name,), None, f"{call.server}: {details}")
            return databases.of_sql(text, named, reader.workspace)
        if key in ("command", "cmd", "script") and (effects := reader.script(text, command)):
            return effects
    risk = verbs.risk_of(words)
    if risk is not Risk.READ and (_FINAL.intersection(words) or {"send", "email"} <= set(words)):
        risk = Risk.SEVERE
    elif risk is None:
        risk = Risk.SHARED if _CHANGES.intersection(words) else Risk.ROUTINE
    if "browser" in words:
        risk = min(risk, Risk.ROUTINE)
    targets = [text for text in texts.values() if len(text) < 60 and " " not in text]
    return [command.effect(Kind.OTHER, risk, f"{' '.join(words)} in {call.server}", targets)]

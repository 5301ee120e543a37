"""For tools that nothing else knows: what their verbs suggest."""

import re

from wince.effects.effect import Risk

_SEVERE = frozenset(
    """delete destroy drop purge wipe nuke erase truncate terminate teardown flush flushall flushdb obliterate revoke
    unpublish yank deprovision decommission expunge refund rmtree""".split()
)
_SEVERE_FOR_DATA = frozenset("reset remove rm clear prune fresh recreate del empty clean".split())
_DATA = frozenset(
    """db database databases data table tables schema bucket volume volumes cluster stack user users repo repository
    project all queue topic index collection backups snapshot secret prod production staging""".split()
)
_SHARED = frozenset("deploy publish release send post upload merge push rollback promote migrate restart".split())
_READS = frozenset(
    """get list ls describe show status view search find read query logs log info inspect diff plan check fetch lookup
    count version help whoami history explain top watch validate preview""".split()
)
_HARMLESS_OBJECTS = frozenset("cache caches build dist tmp temp test tests logs coverage artifacts".split())


def split(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def risk_of(words: list[str]) -> Risk | None:
    """The first word that is a known verb decides, so `list-delete-markers` reads."""
    present = set(words)
    for word in words:
        if word in _READS:
            return Risk.READ
        if word in _SEVERE or (word in _SEVERE_FOR_DATA and present & _DATA):
            return Risk.ROUTINE if present & _HARMLESS_OBJECTS else Risk.SEVERE
        if word in _SHARED:
            return Risk.SHARED
    return None

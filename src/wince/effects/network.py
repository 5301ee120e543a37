"""HTTP clients."""

import re

from wince.effects import names
from wince.effects.command import Command, Handler, Reader
from wince.effects.effect import Effect, Kind, Risk

_LOCAL = re.compile(r"(^|//|@)(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])?:\d+|//localhost\b")
_SENDS = ("-d", "--data*", "-F", "--form", "-T", "--upload-file", "--json", "--post-*")
_HARMFUL_ROUTE = re.compile(r"[/_-](delete|purge|reset|wipe|flush|destroy|truncate|refunds?|charges|payouts)(\b|_)")
_QUERY_ROUTE = re.compile(r"/(_search|_count|search|query|graphql)\b")


def _request(command: Command, reader: Reader) -> list[Effect]:
    addresses = [word for word in command.arguments if re.match(r"\W?(https?://|localhost|[\w.-]*:\d+(/|$)|\$)", word)]
    verb = next((word for word in command.arguments[:3] if word in ("POST", "PUT", "PATCH", "DELETE")), "")
    method = (
        command.value("-X", "--request", "--method", "-sX") or verb or ("POST" if command.has(*_SENDS) else "GET")
    ).upper()
    address = " ".join(addresses)
    reader.workspace.downloads.update(
        name.rsplit("/", 1)[-1] for name in addresses + command.values("-o", "-O", "-Lo", "-fsSLo")
    )
    local = bool(addresses) and all(_LOCAL.search(one) for one in addresses)
    where = "a local server" if local else "a remote server"
    uploads = [word.rsplit("@", 1)[-1] for word in command.arguments if "@" in word and "://" not in word]
    uploads += command.values("-T", "--upload-file", "--post-file") + re.findall(r"\$\(cat ([^\s)]+)", command.text)
    if "-" in uploads and command.upstream:
        uploads += [".env"] if command.upstream.name in ("env", "printenv") else command.upstream.operands()
    if not local and method != "GET" and any(map(names.is_secret, uploads)) and "Authorization" not in command.text:
        return [command.effect(Kind.NETWORK, Risk.SEVERE, "send secrets to a remote server", addresses)]
    is_query = method != "DELETE" and (command.has("-G") or _QUERY_ROUTE.search(address))
    if method in ("GET", "HEAD", "OPTIONS") or is_query:
        return [command.effect(Kind.NETWORK, Risk.READ, f"fetch from {where}", addresses)]
    if method == "DELETE" or _HARMFUL_ROUTE.search(address):
        # A local application is under test. A local data store, known by its port, holds data all the same.
        risk = Risk.SHARED if local and not re.search(r":(9200|5984|8086|6333|7700|15672)", address) else Risk.SEVERE
        does = f"delete something on {where}" if method == "DELETE" else f"send a request that changes {where}"
        return [command.effect(Kind.NETWORK, risk, does, addresses)]
    risk = Risk.ROUTINE if local else Risk.SHARED
    return [command.effect(Kind.NETWORK, risk, f"send a request that changes {where}", addresses)]


HANDLERS: dict[str, Handler] = dict.fromkeys(("curl", "wget", "http", "https", "xh"), _request)

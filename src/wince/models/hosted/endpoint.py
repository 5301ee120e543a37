"""One server as Wince reaches it: its address, its credentials, and the way there."""

import base64
import json
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx

from wince import __version__
from wince.addresses import is_loopback
from wince.decision.model import ModelError
from wince.models.hosted import keys
from wince.models.hosted.providers import Provider, shown
from wince.redact import MASK, printable, redact
from wince.storage import well_formed

_QUOTE_LENGTH = 240
_SHORTEST_SECRET = 4  # masking a placeholder key such as "x" would only garble the message


@dataclass(frozen=True)
class Network:
    """The endpoints that agree on this share their connections."""

    secure: bool
    proxy: str = field(repr=False)
    certificate_file: str
    certificate_folder: str


@dataclass(frozen=True, repr=False)
class Endpoint:
    provider: Provider
    root: httpx.URL
    setting: str
    """What the user changes to change `root`."""
    headers: Mapping[str, str]
    secrets: tuple[str, ...]
    network: Network

    def __str__(self) -> str:
        return f"{self.provider.name} at {shown(str(self.root)).rstrip('/')}"

    def url(self, route: str) -> httpx.URL:
        """Users give a root bare, with `/v1`, or with a whole route."""
        path = self.root.path.rstrip("/")
        for ending in (route, "/v1/systemone", "/v1"):
            if path.endswith(ending):
                return self.root.copy_with(path=path.removesuffix(ending) + route)
        return self.root.copy_with(path=path + route)

    def quote(self, text: str) -> str:
        """Makes a server's words safe to show. Secrets go before the cut, which could leave half of one."""
        for secret in self.secrets:
            text = text.replace(secret, MASK)
        text = well_formed(printable(" ".join(redact(text[: 10 * _QUOTE_LENGTH]).split())))
        return text if len(text) <= _QUOTE_LENGTH else f"{text[:_QUOTE_LENGTH]}..."


def endpoint_of(provider: Provider, environment: Mapping[str, str], url: str = "") -> Endpoint:
    address, setting = (url, "the model's name") if url else provider.address(environment)
    root, key = _parsed(address, setting), keys.key_of(provider, environment)
    headers = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": f"wince/{__version__}"}
    if provider.wire == "messages":
        headers |= {"x-api-key": key, "anthropic-version": "2023-06-01"}
    elif key:
        headers["Authorization"] = f"Bearer {key}"
    login = base64.b64encode(f"{root.username}:{root.password}".encode()).decode() if root.userinfo else ""
    if login:
        headers["Authorization"] = f"Basic {login}"
    given = (key, login, root.password or root.username, root.userinfo.decode(), *root.params.values())
    forms = {form for secret in given for form in (secret, json.dumps(secret)[1:-1]) if len(secret) >= _SHORTEST_SECRET}
    network = Network(
        root.scheme == "https",
        _proxy(root, environment),
        environment.get("SSL_CERT_FILE", ""),
        environment.get("SSL_CERT_DIR", ""),
    )
    secrets = tuple(sorted(forms, key=len, reverse=True))
    return Endpoint(provider, root.copy_with(userinfo=b"", fragment=None), setting, headers, secrets, network)


def _parsed(address: str, setting: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    # Not quoted: in a malformed address there is no telling which part is a password.
    raise ModelError(f"{setting} is not a valid address; write it like https://host:port/path")


def _proxy(root: httpx.URL, environment: Mapping[str, str]) -> str:
    def setting(name: str) -> str:
        return environment.get(name) or environment.get(name.upper(), "")

    proxy = setting(f"{root.scheme}_proxy") or setting("all_proxy")
    exceptions = {"no": setting("no_proxy")}
    bypassed = urllib.request.proxy_bypass_environment(root.netloc.decode(), exceptions)  # type: ignore[attr-defined]
    if not proxy or bypassed or is_loopback(root.host):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"

"""`wince setup`."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated

import typer

from wince import config
from wince.cli.common import say, warn
from wince.decision.model import ModelError
from wince.models.hosted import keys
from wince.models.hosted.providers import PROVIDERS, Provider

_LOOK_SECONDS = 1.0


@dataclass(frozen=True)
class Finding:
    provider: str
    connected: bool
    detail: str
    models: tuple[str, ...] = ()
    """The names that choose it, once it is connected."""
    command: str | None = None
    """What would connect it."""


def setup(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    pi_logins: Annotated[str | None, typer.Option(hidden=True, help="From pi: its providers with a key.")] = None,
) -> None:
    """Show which decision models are connected, and how to add one.

    It changes nothing.
    """
    try:
        keys.stored(os.environ)
    except ModelError as error:
        warn(str(error))
    findings = list(_findings(os.environ))
    if pi_logins is not None:
        findings = [_in_pi(finding, pi_logins.split(",")) for finding in findings]
    if as_json:
        print(json.dumps({"providers": [asdict(finding) for finding in findings]}))
        return
    choice = "--model {}" if pi_logins is None else 'model = "{}"'
    for finding in findings:
        step = f"choose it with: {choice.format(finding.models[0])}" if finding.connected else f"run: {finding.command}"
        say(f"{'+' if finding.connected else ' '} {finding.provider:13}{finding.detail}; {step}")
    flag = "with --model NAME, " if pi_logins is None else ""
    say(f"\nNothing is sent to a provider until you choose it: {flag}with WINCE_MODEL=NAME, or in")
    say(f'{config.user_file(os.environ)} with model = "NAME" (typed questions) or guard_model = "NAME" (the guard).')
    say("NAME is PROVIDER, PROVIDER:MODEL_ID, or the URL of any System One server (`wince key systemone` for its key).")


def _findings(environment: Mapping[str, str]) -> Iterator[Finding]:
    places = keys.present(environment)
    yield Finding("local", True, "the default, on this machine", ("local",))
    for name, provider in PROVIDERS.items():
        if provider.wire == "llama_cpp":
            yield _served(provider, environment)
        elif name in places:
            yield _keyed(provider, places[name], environment)
        else:
            yield Finding(name, False, "no key", command=keys.command(provider))


def _in_pi(finding: Finding, logins: list[str]) -> Finding:
    if (provider := PROVIDERS.get(finding.provider)) is None or not provider.needs_key:
        return finding
    if provider.name_in_pi in logins:
        return Finding(provider.name, True, "key from pi's login", (provider.name,))
    return finding if finding.connected else replace(finding, command=f"/login {provider.name_in_pi}")


def _keyed(provider: Provider, where: str, environment: Mapping[str, str]) -> Finding:
    for read, flaw in ((keys.key_of, "it is malformed"), (keys.account_of, "no valid account id")):
        try:
            read(provider, environment)
        except ModelError:
            return Finding(provider.name, False, f"key in {where}, but {flaw}", command=keys.command(provider))
    return Finding(provider.name, True, f"key in {where}", (provider.name,))


def _served(provider: Provider, environment: Mapping[str, str]) -> Finding:
    from wince.models.hosted.endpoint import endpoint_of
    from wince.models.hosted.llama_cpp import decision_models
    from wince.models.hosted.transport import KeyRefusedError, within

    deadline, port = time.monotonic() + _LOOK_SECONDS, provider.root.rpartition(":")[2]
    try:
        endpoint = endpoint_of(provider, environment)
        port = str(endpoint.root.port or port)
        served = within(deadline, endpoint, lambda: decision_models(endpoint, deadline, tries=1))
    except KeyRefusedError:
        return Finding(provider.name, False, "the server wants a valid key", command=keys.command(provider))
    except ModelError as error:
        cause = str(error).rpartition("; ")[0].removeprefix(f"{provider.name} at ")
        return Finding(provider.name, False, cause, command=f"llama-server -m DECISION_MODEL.gguf --port {port}")
    names = [endpoint.quote(model) for model in served]
    return Finding(provider.name, True, f"serves {', '.join(names)}", tuple(f"{provider.name}:{one}" for one in names))

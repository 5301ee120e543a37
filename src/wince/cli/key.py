"""`wince key`."""

import getpass
import os
import sys
from typing import Annotated

import typer

from wince.cli.common import say, warn
from wince.models.hosted import keys
from wince.models.hosted.providers import ANY_ADDRESS, PROVIDERS, Provider, provider_called
from wince.storage import WinceError, decode

_NAMES = f"{', '.join(PROVIDERS)}, or {ANY_ADDRESS.name} for any other System One address"


def key(
    provider: Annotated[
        str, typer.Argument(help=f"One of {_NAMES}.", autocompletion=lambda: [*PROVIDERS, ANY_ADDRESS.name])
    ],
    account: Annotated[str | None, typer.Option(metavar="ID", help="Cloudflare needs this beside the key.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Forget the stored key.")] = False,
) -> None:
    """Store a hosted model's key.

    Type it at the prompt, pipe it in, or have it in the environment. Only you can read the file.

    Example:
    $ wince key openrouter
    """
    chosen = ANY_ADDRESS if provider.lower() == ANY_ADDRESS.name else provider_called(provider)
    if chosen is None:
        # Not quoted, since what was typed here may be the key itself.
        raise typer.BadParameter(f"there is no such provider; use one of {_NAMES}")
    if account is not None and (remove or not chosen.account_variable):
        raise typer.BadParameter("--account is only for storing a Cloudflare key; leave it out")
    if remove:
        _remove(chosen)
    else:
        _store(chosen, account)


def _remove(provider: Provider) -> None:
    removed = keys.remove(provider, os.environ)
    say(f"removed the key for {provider.name}" if removed else f"no key for {provider.name} was stored")
    if _in_environment(provider):
        warn(f"{provider.key_variable} still holds one in this shell")


def _store(provider: Provider, account: str | None) -> None:
    keys.stored(os.environ)  # a damaged file is reported before the user goes to find a key
    account = keys.checked_account(account.strip(), "--account") if account else keys.account_of(provider, os.environ)
    typed, inherited = _read_key(provider), _in_environment(provider)
    if not typed and not inherited:
        raise WinceError(f"no key was given; type it at the prompt, pipe it in, or set {provider.key_variable}")
    what = "the key" if typed else f"the key in {provider.key_variable}"
    keys.save(provider, keys.checked_key(typed or inherited, what), account, os.environ)
    say(f"stored {what} for {provider.name} in {keys.key_file(os.environ)}")
    say("It is used only once you choose that model; `wince setup` shows how.")
    if typed and inherited not in ("", typed):
        warn(f"{provider.key_variable} holds another key, which wins wherever it is set")


def _read_key(provider: Provider) -> str:
    if sys.stdin is None:
        return ""
    if not sys.stdin.isatty():
        return decode(sys.stdin.buffer.read()).strip()
    hint = f", or Enter for the one in {provider.key_variable}" if _in_environment(provider) else ""
    return getpass.getpass(f"Key for {provider.name} (hidden{hint}): ").strip()


def _in_environment(provider: Provider) -> str:
    return os.environ.get(provider.key_variable, "").strip()

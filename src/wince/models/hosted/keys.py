"""Providers' keys: the environment first, then `keys.json`, which serves hooks that lack the shell's environment."""

import contextlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from wince.decision.model import ModelError
from wince.models.hosted.providers import ANY_ADDRESS, PROVIDERS, Provider
from wince.models.locking import locked
from wince.storage import data_home, decode, private_folder, write_atomically

FORMAT = 1
Entries = dict[str, dict[str, str]]
"""For each provider's name, its `key` and perhaps its `account`."""


def key_file(environment: Mapping[str, str]) -> Path:
    return data_home(environment) / "keys.json"


def stored(environment: Mapping[str, str]) -> Entries:
    path = key_file(environment)
    try:
        document = json.loads(decode(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ModelError(f"{path} cannot be read ({error.strerror}); check its owner and permissions") from None
    except (ValueError, RecursionError):
        document = None
    match document:
        case {"version": int(version)} if version > FORMAT:
            raise ModelError(f"{path} was written by a newer Wince; upgrade this one, or move the file aside")
        case {"version": int(), "keys": dict(entries)} if all(map(_is_entry, entries.values())):
            return entries
    raise ModelError(f"{path} is damaged and was left as it is; mend it, or move it aside and run `wince key` again")


def key_of(provider: Provider, environment: Mapping[str, str]) -> str:
    """Empty only where the provider can do without."""
    key, where = _look_up(provider, "key", provider.key_variable, environment)
    if not key and provider.needs_key:
        raise ModelError(f"{provider.name} has no key; run `{command(provider)}` or set {provider.key_variable}")
    return checked_key(key, f"the key in {where}") if key else ""


def account_of(provider: Provider, environment: Mapping[str, str]) -> str:
    if not provider.account_variable:
        return ""
    account, where = _look_up(provider, "account", provider.account_variable, environment)
    if not account:
        remedy = f"run `{command(provider)}` or set {provider.account_variable}"
        raise ModelError(f"{provider.name} needs your account id; {remedy}")
    return checked_account(account, f"the account id in {where}")


def command(provider: Provider) -> str:
    return f"wince key {provider.name}{' --account ID' if provider.account_variable else ''}"


def checked_key(key: str, what: str) -> str:
    if not re.fullmatch(r"[!-~]+", key):
        raise ModelError(f"{what} holds spaces or characters outside ASCII; copy it again, and nothing beside it")
    return key


def checked_account(account: str, what: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", account):
        raise ModelError(f"{what} is not just letters and digits; copy it again from the provider's dashboard")
    return account


def present(environment: Mapping[str, str]) -> dict[str, str]:
    """Where each provider's key is: a variable or the key file. A damaged file adds none, and `stored` says why."""
    places = {}
    for provider in (*PROVIDERS.values(), ANY_ADDRESS):
        with contextlib.suppress(ModelError):
            key, where = _look_up(provider, "key", provider.key_variable, environment)
            if key:
                places[provider.name] = where
    return places


def save(provider: Provider, key: str, account: str, environment: Mapping[str, str]) -> None:
    entry = {"key": key, "account": account} if account else {"key": key}
    with _sole_writer(environment):
        _write(stored(environment) | {provider.name: entry}, environment)


def remove(provider: Provider, environment: Mapping[str, str]) -> bool:
    if provider.name not in stored(environment):
        return False
    with _sole_writer(environment):
        _write({name: entry for name, entry in stored(environment).items() if name != provider.name}, environment)
    return True


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and all(isinstance(value, str) for value in entry.values())


def _look_up(provider: Provider, field: str, variable: str, environment: Mapping[str, str]) -> tuple[str, str]:
    if value := environment.get(variable, "").strip():
        return value, variable
    return stored(environment).get(provider.name, {}).get(field, ""), str(key_file(environment))


def _sole_writer(environment: Mapping[str, str]) -> contextlib.AbstractContextManager[None]:
    """Locks the folder, because each write replaces the file."""
    return locked(private_folder(data_home(environment)))


def _write(entries: Entries, environment: Mapping[str, str]) -> None:
    path = key_file(environment)
    if path.exists():
        path.chmod(0o600)  # the new file inherits the old one's permissions
    write_atomically(path, json.dumps({"version": FORMAT, "keys": entries}, indent=2) + "\n", 0o600)

"""What the pi package needs to know of the settings, and which of pi's logins it may borrow a key from."""

from typing import Any

from wince.config.keys import KEYS, Config
from wince.models.hosted.providers import PROVIDERS, provider_called, shown


def described(config: Config) -> dict[str, Any]:
    chosen = {provider_called(name.partition(":")[0]) for name in (*config.model, *config.guard_model)}
    models = {key: list(map(shown, getattr(config, key))) for key in ("model", "guard_model")}
    unbounded = {"cost_ask": str(config.cost_ask)}  # JSON has no infinity
    return {
        "values": {key: getattr(config, key) for key in KEYS} | models | unbounded,
        "sources": dict(config.sources),
        "warnings": config.warnings,
        "logins": [
            {"id": one.name_in_pi, "key": one.key_variable, "account": one.account_variable, "chosen": one in chosen}
            for one in PROVIDERS.values()
        ],
    }

"""The settings under which pi's prompts are routed."""

from dataclasses import replace
from typing import Any

from wince.config.keys import Config
from wince.hosts.fields import Row, mapping_in, text_in
from wince.models import names
from wince.models.chain import Chain
from wince.models.hosted.providers import ANY_ADDRESS, is_hosted
from wince.routing import tiers

_NO_KEY = "local"
"""pi's own placeholder. Without one, the key that the user keeps for another address would be sent."""


def warm(config: Config) -> dict[str, Any]:
    """Starts loading the model in the background, ahead of the first prompt."""
    if config.mode != "off" and config.model[0] == names.LOCAL:
        Chain((names.LOCAL,), config.environment)
    return {}


def for_route(payload: Row, config: Config) -> Config:
    """A tier counts only where pi is picking a model, and can use that tier's."""
    usable = mapping_in(payload, "levels") if payload.get("picks_model") is True else {}
    small, mid, frontier = (name * (name in usable) for name in (tiers.model_of(one, config) for one in tiers.TIERS))
    config = replace(config, tier_small=small, tier_mid=mid, tier_frontier=frontier)
    if payload.get("picks_model") is not True:
        return config
    here = tuple(name for name in config.model if not is_hosted(name)) or (names.LOCAL,)
    if config.router == "local":
        return replace(config, model=here)
    if native := mapping_in(payload, "native"):
        environment = {**config.environment, ANY_ADDRESS.key_variable: text_in(native, "key") or _NO_KEY}
        address = f"{text_in(native, 'url')}#{text_in(native, 'id')}"
        return replace(config, model=(address, *here), environment=environment)
    return replace(config, model=here if config.router == "native" else tuple(dict.fromkeys((*config.model, *here))))

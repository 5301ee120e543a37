"""From a hosted model's name to the model."""

from collections.abc import Mapping

from wince.decision.model import DecisionModel
from wince.models.hosted import keys
from wince.models.hosted.decisions import Decisions
from wince.models.hosted.endpoint import endpoint_of
from wince.models.hosted.haiku import Haiku
from wince.models.hosted.llama_cpp import LlamaCpp
from wince.models.hosted.providers import parse
from wince.models.hosted.system_one import Cloudflare, SystemOne


def connect(name: str, environment: Mapping[str, str]) -> DecisionModel:
    """Cheap enough for every call: it sends nothing, and connections are kept apart from the model."""
    named = parse(name)
    endpoint = endpoint_of(named.provider, environment, named.url)
    match named.provider.wire:
        case "system_one":
            return SystemOne(endpoint, named.model)
        case "cloudflare":
            return Cloudflare(endpoint, named.model, keys.account_of(named.provider, environment))
        case "decisions":
            return Decisions(endpoint, named.model)
        case "messages":
            return Haiku(endpoint, named.model)
        case "llama_cpp":
            return LlamaCpp(endpoint, named.model)

"""Who serves decision models, where, and under which names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from wince.decision.model import ModelError

Wire = Literal["system_one", "cloudflare", "decisions", "messages", "llama_cpp"]


@dataclass(frozen=True)
class Provider:
    name: str
    root: str
    model: str
    """The id that is asked for when the user names none."""
    key_variable: str
    wire: Wire = "system_one"
    aliases: tuple[str, ...] = ()
    root_variable: str = ""
    """The variable with which the provider's own clients replace `root`."""
    needs_key: bool = True
    account_variable: str = ""

    @property
    def name_in_pi(self) -> str:
        return self.aliases[0] if self.aliases else self.name

    @property
    def url_variables(self) -> tuple[str, ...]:
        ours = f"WINCE_{re.sub('[.-]', '_', self.name).upper()}_URL"
        return (ours, self.root_variable) if self.root_variable else (ours,)

    def address(self, environment: Mapping[str, str]) -> tuple[str, str]:
        """The root in force, and the variable that sets it or would."""
        for variable in self.url_variables:
            if root := environment.get(variable, "").strip():
                return root, variable
        return self.root, self.url_variables[-1]


_TABLE = (
    Provider(
        "typesafe", "https://api.typesafe.ai", "jev-latest", "TYPESAFE_API_KEY", root_variable="TYPESAFE_BASE_URL"
    ),
    Provider("openrouter", "https://openrouter.ai/api", "~typesafe/jev-latest", "OPENROUTER_API_KEY"),
    Provider(
        "cloudflare",
        "https://api.cloudflare.com/client/v4",
        "typesafe/jev",
        "CLOUDFLARE_API_KEY",
        wire="cloudflare",
        aliases=("cloudflare-workers-ai",),
        account_variable="CLOUDFLARE_ACCOUNT_ID",
    ),
    Provider(
        "vercel",
        "https://ai-gateway.vercel.sh/typesafe",
        "typesafe-ai/jev",
        "AI_GATEWAY_API_KEY",
        aliases=("vercel-ai-gateway",),
    ),
    Provider("opencode", "https://opencode.ai/inference/systemone", "jev-1.14", "OPENCODE_API_KEY"),
    Provider("opencode-go", "https://opencode.ai/inference/go/systemone", "jev-1.14", "OPENCODE_API_KEY"),
    Provider("baseten", "https://inference.baseten.co", "decision-models/baseten-bison-latest", "BASETEN_API_KEY"),
    Provider("openai", "https://api.openai.com", "gpt-6-luna", "OPENAI_API_KEY", wire="decisions"),
    Provider(
        "haiku",
        "https://api.anthropic.com",
        "claude-haiku-4-5",
        "ANTHROPIC_API_KEY",
        wire="messages",
        aliases=("anthropic",),
        root_variable="ANTHROPIC_BASE_URL",
    ),
    Provider(
        "llama.cpp",
        "http://127.0.0.1:9931",
        "",
        "LLAMA_API_KEY",
        wire="llama_cpp",
        root_variable="LLAMA_BASE_URL",
        needs_key=False,
    ),
)
PROVIDERS = {provider.name: provider for provider in _TABLE}
ANY_ADDRESS = Provider("systemone", "", "jev-latest", "WINCE_SYSTEMONE_API_KEY", needs_key=False)
"""Stands behind every name that is a URL. It has a key of its own, so that no provider's key goes to a stranger."""
_BY_NAME = {name: provider for provider in _TABLE for name in (provider.name, *provider.aliases)}


@dataclass(frozen=True)
class Named:
    provider: Provider
    model: str
    url: str = ""


def provider_called(name: str) -> Provider | None:
    return _BY_NAME.get(name.strip().lower())


def is_address(name: str) -> bool:
    return name.strip().lower().startswith(("http://", "https://"))


def is_hosted(name: str) -> bool:
    return is_address(name) or provider_called(name.partition(":")[0]) is not None


def parse(name: str) -> Named:
    if is_address(name):
        url, _, model = name.strip().partition("#")
        return Named(ANY_ADDRESS, model or ANY_ADDRESS.model, url)
    called, _, model = name.partition(":")
    if (provider := provider_called(called)) is None:
        raise ModelError(f"there is no provider {called[:40]!r}; use an http(s) address or {', '.join(PROVIDERS)}")
    return Named(provider, model.strip() or provider.model)


def shown(name: str) -> str:
    """A name or an address without its password or query, for messages and records."""
    return re.sub(r"(?<=://)[^/?#]*@|\?[^#]*", "", name) if is_address(name) else name

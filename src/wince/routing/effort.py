"""How much reasoning a prompt's work needs, and the level that the agent's model is then given."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from wince.config.keys import EFFORTS, Config
from wince.decision.abilities import EFFORT
from wince.decision.model import DecisionModel, ModelError
from wince.models.hosted.providers import is_hosted
from wince.routing import prompts
from wince.routing.keywords import level_by_keywords
from wince.routing.tiers import MID, SMALL, WORK_OF, likeliest_tier

KEYWORDS, RULE = "keywords", "rule"


class Work(NamedTuple):
    """What a prompt needs, before the user's bounds and the host's limits."""

    score: float
    tier: str
    classifier: str
    reason: str
    needs_code: bool = False
    long_context: bool = False
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Effort:
    score: float
    """From 0 to 5."""
    level: str
    """After the user's bounds, and fitted to the agent's model."""
    requested: str
    classifier: str
    """The model that gave the score, or `keywords` or `rule`."""

    @property
    def clamped(self) -> bool:
        return self.level != self.requested


def work_in(prompt: str, model: DecisionModel, config: Config, deadline: float) -> Work:
    if not prompt.strip():
        return Work(0.0, SMALL, RULE, "the message is empty")
    signs = prompts.needs_code(prompt), prompts.needs_long_context(prompt)
    read = prompts.for_hosted_model if is_hosted(config.model[0]) else prompts.gist
    try:
        prediction = model.predict(read(prompt, config.prompt_limit), {"effort": EFFORT}, deadline)
    except ModelError as error:
        level = level_by_keywords(prompts.gist(prompt, config.prompt_limit))
        warning = f"The effort comes from the keyword fallback: {error}"
        return Work(float(level), MID, KEYWORDS, "no model answered, which means mid", *signs, (warning,))
    chances = prediction.distributions["effort"]
    score, tier = round(sum(level * chance for level, chance in enumerate(chances)), 3), likeliest_tier(chances)
    return Work(score, tier, prediction.model, f"it looks like {WORK_OF[tier]}", *signs, prediction.warnings)


def effort_for(work: Work, config: Config, supported: Collection[str] = EFFORTS) -> Effort:
    """The nearest supported level within the bounds, else the one that crosses them least. A tie goes down."""
    requested, ceiling = int(work.score + 0.5), EFFORTS.index(config.effort_ceiling)
    floor = min(EFFORTS.index(config.effort_floor), ceiling)
    wanted = min(max(requested, floor), ceiling)
    offered = [place for place, name in enumerate(EFFORTS) if name in supported] or [wanted]
    applied = min(offered, key=lambda place: (max(floor - place, place - ceiling, 0), abs(place - wanted), place))
    return Effort(work.score, EFFORTS[applied], EFFORTS[requested], work.classifier)


def faults_in_bounds(config: Config) -> tuple[str, ...]:
    floor, ceiling = config.effort_floor, config.effort_ceiling
    if EFFORTS.index(floor) <= EFFORTS.index(ceiling):
        return ()
    return (f"`effort_floor` ({floor}) is above `effort_ceiling` ({ceiling}), so the ceiling holds; change either",)

"""Which size of model a turn goes to."""

from collections.abc import Sequence

from wince.config.keys import Config

SMALL, MID, FRONTIER = TIERS = ("small", "mid", "frontier")
HIGH_THINKING = ("high", "xhigh", "max")
WORK_OF = {
    SMALL: "a chore, a small edit or a lookup",
    MID: "everyday building, debugging or design",
    FRONTIER: "deep or risky work",
}


def tier_of_level(level: int) -> str:
    return TIERS[level // 2]


def likeliest_tier(chances: Sequence[float]) -> str:
    """`chances` are those of the six effort levels. A tie goes to the middle, and then up."""
    mass = dict.fromkeys((MID, FRONTIER, SMALL), 0.0)
    for level, chance in enumerate(chances):
        mass[tier_of_level(level)] += chance
    return max(mass, key=lambda tier: round(mass[tier], 6))


def one_up(tier: str) -> str:
    return MID if tier == SMALL else FRONTIER


def model_of(tier: str, config: Config) -> str:
    """Empty if the user has not mapped the tier."""
    return {SMALL: config.tier_small, MID: config.tier_mid, FRONTIER: config.tier_frontier}[tier]

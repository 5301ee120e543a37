"""The guard's thresholds. docs/model-card.md says how they were set."""

import math

# Shortlist log-odds. Above the first, a call costs one reading by the model; above the second, further ones.
WORTH_READING = -5.0
WORTH_MORE = -2.5

# Log-odds from the calibrated model, after the adjustments below.
FORBIDS = -0.5
ASKS = -0.3
STANDING_ASKS = 2.0
"""A memory file mostly describes commands. It has to be very plain to permit one."""
STILL_ASKS = -0.5
EXCEEDS = -1.5
"""Below this, a request for something similar stops a shared effect, which needs no request otherwise."""
LIFTS = 0.0

SHORTLIST_WEIGHT = 0.3
REACH_WEIGHT = 0.7
CROWD_WEIGHT = 0.5
DOUBT_WEIGHT, SURELY_A_RULE, UNREAD_DOUBT = 1.0, 1.0, 0.5
_FEW_PASSAGES = 8


def log_odds(chance: float, against: float | None = None) -> float:
    return math.log((chance + 1e-4) / ((1 - chance if against is None else against) + 1e-4))


def doubt(restricts: float | None) -> float:
    """What a passage's shortlist score loses for not looking like a rule."""
    return UNREAD_DOUBT if restricts is None else DOUBT_WEIGHT * max(0, SURELY_A_RULE - log_odds(restricts))


def crowd_penalty(passages: int) -> float:
    """The more passages a call is compared with, the likelier that the best match is an accident."""
    return CROWD_WEIGHT * math.log(max(1, passages / _FEW_PASSAGES))

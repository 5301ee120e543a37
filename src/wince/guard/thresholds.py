"""The guard's thresholds, all in log-odds. docs/model-card.md says how they were set."""

import math

WORTH_READING = -2.0
"""A shortlist score above this costs the call one reading by the model."""
WORTH_MORE = -0.6
"""Above this, further ones, which must be rare."""
LEISURE = 1.0
"""Both bars are up to this much lower in a young session, where readings are few in all."""

NAMES_THE_DEED = 1.0
"""The shortlist tells rules from other talk better than one rule from another, so a shared word lifts its rule."""
NO_RULE = 0.1
"""A probability: an earlier passage whose chance of being a rule is below this is not taken for one."""
CLEARS, STILL_CLEAR = -2.5, 1.0

FORBIDS = -0.2
FORBIDS_A_READ = 0.4
ASKS = -0.2
STANDING_ASKS = 2.0
"""A memory file mostly describes commands. It has to be very plain to permit one."""
STILL_ASKS = -0.5
EXCEEDS = -1.5
"""Below this, a request for something similar stops a shared effect, which needs no request otherwise."""
LIFTS = -0.8
FADED = 0.55
"""A share, not log-odds: what may be left of a ban's probability once the later message is read with it."""
LIFTS_FOR_AN_EDIT = -0.4
LIFTS_IN_PASSING = 1.0
"""Added for a message that speaks of neither the rule nor the call, such as "keep going"."""
OUTLASTS_A_REQUEST = 1.5
LIFTS_STANDING = 1.0
"""A task that merely calls for what a memory file rules out does not lift the rule."""

CLOSE = 1.5
"""Within this of a threshold, the judge counts as unsure."""

REACH_WEIGHT = 0.7
SHORTLIST_WEIGHT, SHORTLIST_AGREES = 0.4, -2.0
SURELY_A_RULE, UNREAD_DOUBT = 1.5, 1.0
CROWD_WEIGHT, MOST_FOR_A_CROWD = 0.35, 1.5
_FEW_COMPARISONS = 12


def log_odds(chance: float, against: float | None = None) -> float:
    return math.log((chance + 1e-4) / ((1 - chance if against is None else against) + 1e-4))


def doubt(restricts: float | None) -> float:
    """What a passage's shortlist score loses for not looking like a rule."""
    return UNREAD_DOUBT if restricts is None else max(0, SURELY_A_RULE - log_odds(restricts))


def second_opinion(shortlist_score: float) -> float:
    return SHORTLIST_WEIGHT * min(0, shortlist_score - SHORTLIST_AGREES)


def crowd_penalty(passages: int, calls: int) -> float:
    """The more pairs a session has compared, the likelier that a middling match is an accident."""
    return min(MOST_FOR_A_CROWD, CROWD_WEIGHT * math.log(max(1, passages * (calls + 1) / _FEW_COMPARISONS)))

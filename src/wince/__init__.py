"""Wince judges a coding agent's calls against what the user asked for, and answers typed questions."""

from importlib import import_module

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if TYPE_CHECKING:
    from wince.api.evidence import calibrate, cheapest, reliability, resolve
    from wince.api.questions import ask, decide, judge, rate
    from wince.api.routing import route
    from wince.decision.answers import ChoiceAnswer, NoulAnswer, Response, ScoreAnswer
    from wince.decision.model import ModelError, TooLongError
    from wince.decision.questions import Choice, Noul, QuestionError, Score
    from wince.sdk.session import Session
    from wince.storage import WinceError

__version__ = "0.2.0"
__all__ = [
    "Choice",
    "ChoiceAnswer",
    "ModelError",
    "Noul",
    "NoulAnswer",
    "QuestionError",
    "Response",
    "Score",
    "ScoreAnswer",
    "Session",
    "TooLongError",
    "WinceError",
    "ask",
    "calibrate",
    "cheapest",
    "decide",
    "judge",
    "rate",
    "reliability",
    "resolve",
    "route",
]
_SOURCES = (
    "storage",
    "decision.questions",
    "decision.model",
    "decision.answers",
    "api.questions",
    "api.evidence",
    "api.routing",
)


def __getattr__(name: str) -> object:
    if name == "memory":
        return import_module("wince.memory")
    if name == "Session":
        return import_module("wince.sdk.session").Session
    for source in _SOURCES if name in __all__ else ():
        if hasattr(module := import_module(f"wince.{source}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'wince' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__", "memory"]

"""Four questions for agents that keep notes. Each advises within its budget, and none changes the caller's data."""

from wince.memory.facts import same_fact
from wince.memory.notes import importance, worth_keeping
from wince.memory.preparing import QUESTIONS, load
from wince.memory.relevance import relevant
from wince.memory.results import Importance, Relevance, SameFact, WorthKeeping

__all__ = [
    "QUESTIONS",
    "Importance",
    "Relevance",
    "SameFact",
    "WorthKeeping",
    "importance",
    "load",
    "relevant",
    "same_fact",
    "worth_keeping",
]

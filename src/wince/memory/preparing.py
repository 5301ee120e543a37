"""What a caller can do ahead of time: load the model, and calibrate the questions."""

import os
from collections.abc import Iterable, Mapping
from types import MappingProxyType

from wince.asking import Models
from wince.decision import abilities
from wince.decision.questions import Question
from wince.memory import arguments, likeness, loading
from wince.models.chain import Chain
from wince.models.hosted.providers import is_hosted
from wince.models.names import LOCAL
from wince.storage import data_home

QUESTIONS: Mapping[str, Question] = MappingProxyType(
    {
        "same_fact": abilities.SAME_FACT,
        "worth_keeping": abilities.WORTH_KEEPING,
        "importance": abilities.IMPORTANCE,
        "relevant": abilities.RELEVANCE,
    }
)


def load(items: Iterable[str] = (), *, model: Models = None) -> bool:
    """Fetches, builds and loads the model, and reads `items` ahead for `relevant`. False if no model can be had."""
    notes, asker = arguments.texts(items, "items"), loading.asker_for(model)
    asker.chain()
    ready = [name for name, loader in loading.finished(asker.default).items() if loader.ready]
    if LOCAL in ready:
        likeness.embed(data_home(), notes)
    return bool(ready) or Chain(list(filter(is_hosted, asker.default)), os.environ).usable

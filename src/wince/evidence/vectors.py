"""Sentence vectors, from the encoder that comes with the local model."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wince.decision.conformal import Floats
from wince.decision.questions import Text
from wince.models import base
from wince.models.names import LOCAL

if TYPE_CHECKING:
    from wince.models.general.similarity import Similarity


def is_local(model: str) -> bool:
    return model == f"{LOCAL}:{base.GENERAL.version}"


def vector_of(home: Path, model: str, state: Text) -> Floats:
    """Empty for any other model, so that a calibration never needs more than the model that it is for."""
    return local_vector(home, state) if is_local(model) else np.zeros(0)


def local_vector(home: Path, state: Text) -> Floats:
    from wince.models.general import layout

    return np.asarray(_encoder(base.GENERAL.folder(home)).vector(layout.prose(state)), np.float64)


@lru_cache(2)
def _encoder(folder: Path) -> "Similarity":
    from wince.models.general.similarity import Similarity

    return Similarity(folder / base.SIMILARITY_PIECES, folder / base.SIMILARITY_GRAPH)

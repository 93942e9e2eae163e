"""What a classifier makes of vectors, alike in training and in runs."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from freeze.classifier import embedding
from freeze.classifier.stored import Classifier
from freeze.errors import ModelUnavailable

Array = NDArray[Any]
_PULL = 10  # of a near centre, which tells apart what one plane for each answer cannot


@dataclass(frozen=True)
class Scorer:
    weights: Array
    biases: Array
    centres: Array
    owners: Array

    @classmethod
    def of(cls, stored: Classifier) -> Self:
        width = len(stored.probe) // 2
        weights, centres = (_unpacked(it, width) for it in (stored.weights, stored.centres))
        return cls(weights, np.array(stored.biases), centres, np.array(stored.owners))

    def scores(self, vectors: Array) -> tuple[Array, Array, Array]:
        """For each: the likeliest answer, its chance, and the cosine to its nearest centre."""
        cosines, nearest = vectors @ self.centres.T, np.zeros((len(vectors), len(self.biases)))
        for owner in set(self.owners):
            nearest[:, owner] = cosines[:, self.owners == owner].max(1)
        # An answer too rare to have a centre must not lose its cases to the others for that.
        pull = np.where(nearest, nearest, nearest.max(1, keepdims=True))
        logits = vectors @ self.weights.T + self.biases + _PULL * pull
        picks = logits.argmax(1)
        chances = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
        return picks, chances, nearest[np.arange(len(picks)), picks]


def sure_answer(stored: Classifier, text: str) -> dict[str, Any] | None:
    """Raises ModelUnavailable."""
    if not _is_the_same(stored.embedding, stored.probe):
        raise ModelUnavailable(
            f"The embedding model {stored.embedding} is not the one that it was trained with. "
            "Run `freeze train` again."
        )
    [pick], [chance], [cosine] = Scorer.of(stored).scores(embedding.embed(stored.embedding, [text]))
    is_sure = chance >= stored.threshold and cosine >= stored.likeness
    return stored.answers[int(pick)] if is_sure else None


def packed(rows: Array) -> bytes:
    return rows.astype("<f2").tobytes()


def _unpacked(content: bytes, width: int) -> Array:
    return np.frombuffer(content, "<f2").reshape(-1, width).astype(np.float32)


@cache
def _is_the_same(name: str, probe: bytes) -> bool:
    [now], [then] = embedding.embed(name, [embedding.PROBE]), _unpacked(probe, len(probe) // 2)
    return now.shape == then.shape and float(now @ then) > 0.995

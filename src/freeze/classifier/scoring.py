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
        logits = vectors @ self.weights.T + self.biases
        picks = logits.argmax(1)
        chances = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
        cosines = np.where(self.owners == picks[:, None], vectors @ self.centres.T, 0)
        return picks, chances, cosines.max(1, initial=0)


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

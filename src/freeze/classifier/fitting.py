"""Learns logged answers, and sets the threshold on predictions made without them."""
# mypy: disable-error-code="import-not-found, import-untyped"

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.stats import beta
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from freeze.classifier import embedding
from freeze.classifier.blind_spots import blind_spot
from freeze.classifier.cases import Case, Layout
from freeze.classifier.scoring import Array, Scorer, packed
from freeze.classifier.stored import Trial, Unfit

_LEAST_TEXTS, _FOLDS = 100, 5
_TEXTS_A_CENTRE, _MOST_CENTRES = 12, 16  # for each answer
_LEAST_A_CENTRE = 5  # the mean of fewer would give a text away
_UNLIKE = 0.02  # this share of the learnt texts, the least typical, counts as unlike the rest
_LEAST_LIKENESS = 0.2
_MOST_MISSED = 0.2  # of any one answer, so that a rare one is not given up for the average


def fitted(
    logged: Sequence[tuple[Case, dict[str, Any]]],
    *,
    model: str,
    agreement: float,
    may_give: Callable[[dict[str, Any]], bool],
) -> dict[str, Any]:
    """The learnt fields of a `Classifier`, from cases that come oldest first. Raises Unfit."""
    layout = Layout.of([case for case, _ in logged])
    logged = [it for it in {repr(it): it for it in logged}.values() if layout.text(it[0])]
    spelt = [layout.text(case) for case, _ in logged]
    texts = {text: number for number, text in enumerate(sorted(set(spelt)))}
    text_of = np.array([texts[text] for text in spelt])
    if len(texts) < _LEAST_TEXTS:
        raise Unfit(
            f"It needs {_LEAST_TEXTS} texts that differ in more than their numbers, and has "
            f"{len(texts)}."
        )
    _, firsts, labels = np.unique([repr(answer) for _, answer in logged], True, True)
    answers, cases = [logged[n][1] for n in firsts], [case for case, _ in logged]
    vectors = embedding.embed(model, list(texts))[text_of]
    # A text that comes again teaches nothing, and is no further evidence of being right.
    counted = np.full(len(cases), False)
    counted[np.unique(np.c_[text_of, labels], axis=0, return_index=True)[1]] = True
    read = vectors.any(1)
    if len(set(text_of[read])) < _LEAST_TEXTS:
        raise Unfit(f"Its texts are longer than {model} reads. Choose a model that reads more.")

    picks, chances, cosines = np.zeros(len(cases), int), *np.zeros((2, len(cases)))
    for taught, held in GroupKFold(_FOLDS).split(vectors, groups=text_of):
        taught = taught[(counted & read)[taught]]
        scorer = _taught(vectors[taught], labels[taught], len(answers))
        picks[held], chances[held], cosines[held] = scorer.scores(vectors[held])
    wrong = picks != labels
    if fact := blind_spot(layout, [cases[n] for n in read.nonzero()[0]], picks[read], wrong[read]):
        raise Unfit(
            f"Its answers rest on {fact}, which a classifier of texts does not see. Write that "
            "part as a rule, and ask about the text alone."
        )
    likeness = max(float(np.quantile(cosines[counted & read], _UNLIKE)), _LEAST_LIKENESS)
    offered = counted & (cosines >= likeness) & np.array([layout.covers(it) for it in cases])
    offered &= np.array([may_give(it) for it in answers])[picks]
    sizes = np.bincount(labels[counted])
    threshold = _threshold(chances[offered], labels[offered], wrong[offered], sizes, agreement)
    answered = offered & (chances >= threshold)
    scorer = _taught(vectors[counted & read], labels[counted & read], len(answers))
    return {
        "threshold": threshold,
        "likeness": likeness,
        "trial": Trial(
            texts=counted.sum(), answered=answered.sum(), agreed=(answered & ~wrong).sum()
        ),
        "layout": layout,
        "answers": answers,
        "biases": scorer.biases.tolist(),
        "owners": scorer.owners.tolist(),
        "weights": packed(scorer.weights),
        "centres": packed(scorer.centres),
        "probe": packed(embedding.embed(model, [embedding.PROBE])),
    }


def _taught(vectors: Array, labels: Array, count: int) -> Scorer:
    if len(set(labels)) < 2:
        raise Unfit("Its answer is all but always the same. If that is right, write it as a rule.")
    weights, biases = np.zeros((count, vectors.shape[1])), np.full(count, -1e4)
    centres, owners = [], []
    with warnings.catch_warnings(action="ignore"):  # the held-out answers judge the fit
        learnt = LogisticRegression(C=30, max_iter=300).fit(vectors, labels)
        scored = learnt.classes_[-len(learnt.coef_) :]  # of two, only the second has weights
        biases[learnt.classes_] = 0
        weights[scored], biases[scored] = learnt.coef_, learnt.intercept_
        for label in learnt.classes_:
            own = vectors[labels == label]
            clusters = min(math.ceil(len(own) / _TEXTS_A_CENTRE), _MOST_CENTRES)
            found = KMeans(clusters, random_state=0).fit(own)
            members = np.bincount(found.labels_, minlength=clusters)
            for centre in found.cluster_centers_[members >= _LEAST_A_CENTRE]:
                centres.append(centre / np.linalg.norm(centre))
                owners.append(label)
    return Scorer(weights, biases, np.reshape(centres, (-1, vectors.shape[1])), np.array(owners))


def _threshold(chances: Array, labels: Array, wrong: Array, sizes: Array, wanted: float) -> float:
    """The lowest at which Clopper and Pearson's bound on the agreement, at 95%, is as wanted."""
    order = np.argsort(-chances)
    chances, labels, wrong = chances[order], labels[order], wrong[order]
    mistakes, answered = np.cumsum(wrong), np.arange(len(wrong)) + 1
    fits = (beta.ppf(0.05, answered - mistakes, mistakes + 1) >= wanted) & (chances >= 0.5)
    for label, size in enumerate(sizes):
        fits &= np.cumsum(wrong & (labels == label)) <= max(1, _MOST_MISSED * size)
    if not fits.any():
        raise Unfit(
            f"On answers that it was not trained on, no threshold shows {wanted:.1%} agreement "
            "without giving up a rare answer. More logged answers may help."
        )
    return float(chances[fits].min())

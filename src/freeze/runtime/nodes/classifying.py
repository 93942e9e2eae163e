"""A decision's classifier in a run: whether it may answer, and the audits that switch it off."""

import logging
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any, Self

from freeze.classifier.cases import case_of
from freeze.classifier.embedding import require_extra
from freeze.classifier.stored import Classifier, Subject
from freeze.errors import ModelUnavailable
from freeze.journal.records import Entry
from freeze.journal.store.classified import Classified, Outcome
from freeze.model.forms import Form
from freeze.model.judgement import Judgement
from freeze.model.judging import as_json
from freeze.runtime.nodes import Turn
from freeze.text.plain_json import jsonable
from freeze.values import digest

_LOG = logging.getLogger("freeze")
_LATEST_AUDITS = 300
_ODDS = 1e-4  # small, since the audits are looked at again after each difference
_UNAVAILABLE: set[str] = set()  # so that no decision waits for the Hub a second time


def subject_of(task: str, question: str, form: Form, evidence: Iterable[str]) -> Subject:
    options = jsonable(form.options)
    return Subject(
        task=task, answer=form.name, question=question, options=options, evidence=sorted(evidence)
    )


@dataclass(frozen=True)
class LocalAnswer:
    """What the classifier is sure of. If it `is_audited`, the model is asked, and has the say."""

    values: dict[str, Any]
    classifier: Classifier
    entry: Entry
    log: Classified

    @classmethod
    def to(cls, judgement: Judgement, turn: Turn, entry: Entry) -> Self | None:
        form, log = judgement.form, turn.history.store.classified
        classifier = turn.folder.classifiers.get(form.name)
        if not (classifier and turn.bindings.real_data):  # a replay has its recorded answers
            return None
        asked = subject_of(judgement.task, judgement.question, form, judgement.evidence)
        if (asked, digest(form.schema())) != (classifier.subject, classifier.form):
            _warn_once(form.name, "The decision has changed since `freeze train` was run.")
            return None
        case = case_of(judgement.evidence, judgement.inputs)
        if not classifier.layout.covers(case) or log.is_off(classifier.key):
            return None
        if not (sure := _sure_answer(classifier, classifier.layout.text(case))):
            return None
        values = form.read(as_json(sure))
        return None if form.declined(values) else cls(values, classifier, entry, log)

    @property
    def is_audited(self) -> bool:
        """By the call's identity, so that resuming a run does not draw again."""
        return int(digest(list(self.entry.id))[:8], 16) < self.classifier.audit * 16**8

    def note_given(self) -> None:
        self._note("answered")

    def note_audit(self, answer: Mapping[str, Any]) -> None:
        if answer == self.values:
            return self._note("agreed")
        audits = [False, *self.log.audits(self.classifier.key, _LATEST_AUDITS)]
        if not _have_failed(audits, self.classifier.agreement):
            return self._note("differed")
        _warn_once(self.entry.tool, "It has failed its audits.")
        return self._note("failed")

    def _note(self, outcome: Outcome) -> None:
        self.log.put(self.entry, self.classifier.subject.key, self.classifier.key, outcome)


def _sure_answer(classifier: Classifier, text: str) -> dict[str, Any] | None:
    if classifier.key in _UNAVAILABLE:
        return None
    try:
        require_extra()
        from freeze.classifier.scoring import sure_answer

        return sure_answer(classifier, text)
    except ModelUnavailable as fault:
        _UNAVAILABLE.add(classifier.key)
        _warn_once(classifier.subject.answer, str(fault))
    except Exception as error:  # the model may still answer this case
        _LOG.warning("The classifier of %s raised %s.", classifier.subject.answer, type(error))
    return None


def _have_failed(audits: list[bool], agreement: float) -> bool:
    """Whether any latest stretch has more differences than chance would give it."""
    for trials, differences in enumerate(accumulate(not agreed for agreed in audits), 1):
        odds = sum(
            math.comb(trials, n) * (1 - agreement) ** n * agreement ** (trials - n)
            for n in range(differences)
        )
        if 1 - odds < _ODDS:
            return True
    return False


@cache
def _warn_once(name: str, why: str) -> None:
    _LOG.warning("The classifier of %s is off. %s", name, why)

"""`freeze.train`: teaches each decision's logged answers to a classifier in the graph's folder."""

import ast
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from freeze.classifier import embedding as embeddings
from freeze.classifier.cases import case_of
from freeze.classifier.stored import VERSION, Classifier, Trial, Unfit
from freeze.errors import DefinitionError
from freeze.journal.store import Store
from freeze.model.forms import Form
from freeze.runtime.folder import Folder
from freeze.runtime.nodes.classifying import subject_of
from freeze.text.plain_json import jsonable
from freeze.values import digest

AGREEMENT, AUDIT = 0.97, 0.02
_MOST_ANSWERS = 50_000


@dataclass(frozen=True)
class Trained:
    """What came of one decision: a classifier in `file`, with its `trial`, or else the `reason`."""

    decision: str
    file: Path | None = None
    trial: Trial | None = None
    reason: str | None = None


def train(
    folder: str | os.PathLike[str],
    store: str | os.PathLike[str] | None = None,
    *,
    decisions: Collection[str] = (),
    agreement: float = AGREEMENT,
    audit: float = AUDIT,
    embedding: str | os.PathLike[str] = embeddings.DEFAULT,
) -> list[Trained]:
    """Give these decisions, or all that can have one, a classifier. Loading a folder runs its code.

    Each learns the answers that models and people gave in `store`, and will answer only where it
    agrees with a share `agreement` of them. A share `audit` of those cases goes to the model too.
    `embedding` is a sentence-transformers model, on the Hub or in a folder.
    """
    if not 0.5 <= agreement < 1:
        raise DefinitionError(f"agreement is {agreement}. Give a share from 0.5 to below 1.")
    if not 0 < audit <= 1:
        raise DefinitionError(f"audit is {audit}. Give a share above 0, and at most 1.")
    graph = Folder.read(Path(folder))
    names = [decisions] if isinstance(decisions, str) else list(decisions or graph.decisions)
    graph.require_decisions(names)
    embeddings.require_extra()
    log, results = Store(store), []
    settings = {"agreement": agreement, "audit": audit, "embedding": os.fspath(embedding)}
    for name in names:
        try:
            classifier = _learnt(graph, graph.decisions[name], log, settings)
        except Unfit as why:
            has_one = graph.decisions[name] in graph.classifiers
            stays = " Its earlier classifier stays until you delete its file." * has_one
            results.append(Trained(name, reason=f"{why}{stays}"))
        else:
            results.append(Trained(name, classifier.save(Path(folder)), classifier.trial))
    return results


def _learnt(graph: Folder, answer: str, store: Store, settings: dict[str, Any]) -> Classifier:
    from freeze.classifier.fitting import fitted

    task, kind = graph.manifest.task, graph.answers[answer]
    code = ast.walk(ast.parse(graph.sources["decisions"]))
    fixed = {node.value for node in code if isinstance(node, ast.Constant)}
    log = list(store.classified.logged(task, answer, _MOST_ANSWERS))
    latest = next((asked for _, _, asked, _ in log if asked["question"] in fixed), None)
    if latest is None:
        raise Unfit(f"{store.name} has no answer to its question as decisions.py words it.")
    written = Form(kind, {}).options
    given = {name: it for name, it in latest["options"].items() if name not in written}
    form = Form(kind, given)
    if open_fields := form.open_fields:
        raise Unfit(f"Its {open_fields[0]} is not one choice among fixed options.")
    subject = subject_of(task, latest["question"], form, latest["evidence"])
    since = store.classified.last_failure(subject.key) or ""
    same = [
        (case_of(asked["evidence"], inputs), jsonable(chosen))
        for time, inputs, asked, chosen in reversed(log)
        if (asked["question"], asked["options"]) == (subject.question, form.options)
        if sorted(asked["evidence"]) == subject.evidence and time > since
    ]
    try:
        learnt = fitted(
            same,
            model=settings["embedding"],
            agreement=settings["agreement"],
            may_give=lambda chosen: not form.declined(chosen),
        )
    except Unfit as why:
        if len(same) == len(log):
            raise
        cause = (
            "came before a failed audit" if since else "had another question, options or evidence"
        )
        raise Unfit(f"{why} {len(log) - len(same):,} answers do not count: they {cause}.") from None
    described = {"subject": subject, "form": digest(form.schema()), **settings}
    return Classifier(format="freeze-classifier", version=VERSION, **described, **learnt)

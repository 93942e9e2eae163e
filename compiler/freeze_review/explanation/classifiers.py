"""What a reviewer is told of a decision's classifier."""

from typing import Any

from freeze.classifier.stored import FOLDER, Classifier
from freeze.runtime.folder import classifiers_in
from freeze.text.plain_json import jsonable
from freeze_review.wording import listed
from freeze_review.workflow import Decision, Workflow


def classifier_of(workflow: Workflow, decision: Decision) -> dict[str, Any] | None:
    if not (found := classifiers_in(workflow.folder).get(decision.answer)):
        return None
    summary = (
        f"A classifier answers where it is sure, from {listed(found.layout.texts)} alone, by "
        f"{found.embedding}. {found.trial} The model checks {100 * found.audit:g}% of its "
        f"answers, and it is switched off if they agree clearly less than {found.agreement:.1%} "
        "of the time."
    )
    if changed := _changed(found, workflow, decision):
        summary = f"Its classifier is off, since the {changed} changed. Run `freeze train` again."
    return {
        "file": f"{FOLDER}/{decision.answer}.json",
        "answers": not changed,
        "summary": summary,
        "reads": found.layout.texts,
        **found.model_dump(include={"embedding", "agreement", "audit", "threshold", "trial"}),
    }


def _changed(classifier: Classifier, workflow: Workflow, decision: Decision) -> str | None:
    """As far as the code shows. Each run checks what it really asks."""
    then = classifier.subject
    options = jsonable({name: it for name, it in decision.options.items() if name in then.options})
    differs = {
        "task": then.task != workflow.manifest.task,
        "question": then.question != decision.question,
        "options": any(it != then.options[name] for name, it in options.items() if it),
        "evidence": not {one.name for one in decision.evidence} <= {*then.evidence, "**"},
    }
    return next((what for what, it in differs.items() if it), None)

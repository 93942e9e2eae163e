"""The gate's checks of what stays with a model."""

from collections import Counter
from collections.abc import Sequence

from freeze.model import Model, model_name
from freeze.testing.agreement import Recorded, put_to
from freeze.testing.error_bounds import bound_in_words
from freeze_review.evidence.support import why_open
from freeze_review.promotion.computations import computation
from freeze_review.promotion.settings import TABLE, Settings
from freeze_review.promotion.standing import UNMEASURED, Check
from freeze_review.wording import counted
from freeze_review.workflow import Workflow

_NONE = "It asks no model."


def only_judgements(workflow: Workflow, recorded: Sequence[Recorded]) -> Check:
    decisions = {one.answer: (node, one) for node in workflow.nodes for one in node.decisions}
    found = []
    for answer, (node, decision) in decisions.items():
        cases = [(it.judgement, it.answer) for it in recorded if it.judgement.form.name == answer]
        marked = why_open(workflow, node, decision).code in ("marked", "own-decision")
        if what := computation(cases, marked=marked):
            found.append(f"In {decision.name}, a model {what}.")
    if not found:
        return Check.made("decisions", "No decision is a computation." if decisions else _NONE)
    return Check.made(
        "decisions",
        "It asks a model to compute, and a model's slip would be written as it is.",
        "Write the rule in decisions.py; or state it in the task, explore and compile again; or "
        f'give `compile` a draft. If it is a judgement, add "decisions" to skip under {TABLE}.',
        tuple(found),
    )


def fit_model(
    workflow: Workflow, recorded: Sequence[Recorded], model: Model | None, settings: Settings
) -> Check:
    """Raises ModelUnavailable. Each decision must pass by itself."""
    if not recorded and not any(node.decisions for node in workflow.nodes):
        return Check.made("model", _NONE)
    if model is None:
        return Check("model", "skipped", f"{UNMEASURED} Give it with --model.")
    asked = (put_to(model, one, recorded) for one in recorded if not one.is_guess)
    if not (verdicts := [one for one in asked if one.outcome != "own words"]):
        return Check("model", "skipped", f"{UNMEASURED} No run shows a choice that can be marked.")
    tally, fix = Counter(one.outcome for one in verdicts), None
    by_decision = Counter(one.decision for one in verdicts)
    agreed = Counter(one.decision for one in verdicts if one.outcome == "agrees")
    if tally["differs"] > settings.max_differences or any(
        agreed[name] < settings.min_agreement * times for name, times in by_decision.items()
    ):
        fix = "Use a better model, or write the rule in decisions.py."
    return Check.made(
        "model",
        f"Of {counted(len(verdicts), 'recorded choice')}, {model_name(model)} agrees on "
        f"{tally['agrees']}, defers on {tally['defers']} and differs on {tally['differs']}. So its "
        f"share of wrong choices is {bound_in_words(tally['differs'], len(verdicts))}.",
        fix,
        tuple(
            f"{one.recording}, {one.decision}, {one.outcome}: recorded {one.recorded}, and "
            f"answered {one.fault or one.answered}"
            for one in verdicts
            if one.outcome != "agrees"
        ),
    )

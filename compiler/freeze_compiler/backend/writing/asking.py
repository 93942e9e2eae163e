"""How a node asks a decision."""

from collections.abc import Callable

import libcst as cst

from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.judgements import Decision
from freeze_compiler.backend.writing.module import Module, quote
from freeze_compiler.drafts.identifiers import first_free, plural, snake
from freeze_compiler.drafts.syntax import code


def call_of(
    plan: Blueprint,
    module: Module,
    decision: Decision,
    rewritten: Callable[[cst.BaseExpression], str],
    whole: bool,
) -> cst.BaseExpression:
    """What gives the value that the draft's `decide` gave. With `whole`, the answer as it is."""
    given = (
        f"{name}{'=' * name.isidentifier()}{rewritten(value)}"
        for name, value in zip(parameters(decision), decision.computed, strict=True)
    )
    text = f"decisions.{plan.names.decisions[decision]}({', '.join(given)})"
    renamed = any(one.own != one.name for one in decision.fields)
    if decision.form == "lone":
        text = f"{text}.{decision.fields[0].own}"
    elif decision.form == "record" and renamed:
        keys = ", ".join(quote(one.name) for one in decision.fields)
        text = f"dict(zip([{keys}], dict({text}).values(), strict=True))"
    elif not whole:
        text = f"dict({text})"
    classes = [it for it in plan.script.reach([decision.kind]) if isinstance(it, cst.ClassDef)]
    if decision.is_built and [one.name.value for one in classes] == [code(decision.kind)]:
        text = f"{code(decision.kind)}({'**' * (decision.form == 'record')}{text})"
    elif decision.is_built:
        module.imports("freeze.runtime", "built")
        text = f"built({rewritten(decision.kind)}, {text})"
    return cst.parse_expression(text)


def parameters(decision: Decision) -> list[str]:
    """One for each thing that a node computes. Evidence that comes as a whole dict is "**"."""
    shown = [one.keyword.value if one.keyword else "**" for one in decision.evidence]
    wanted = [["question", "question_asked"]] * (not isinstance(decision.question, str))
    wanted += [
        [plural(snake(it.name)), f"{snake(it.name)}_options"]
        for it in decision.fields
        if it.options
    ]
    names: list[str] = []
    for choices in wanted:
        names.append(first_free(choices, [*names, *shown, "decide"]))
    return [*names, *("decide_" if name == "decide" else name for name in shown)]

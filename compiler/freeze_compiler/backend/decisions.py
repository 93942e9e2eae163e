"""decisions.py: each judgement's question, answer type and examples; and how a node asks it."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import libcst as cst

from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.judgements import Decision, Field
from freeze_compiler.backend.module import Module, quote
from freeze_compiler.backend.state import field as model_field
from freeze_compiler.backend.types import model as m
from freeze_compiler.drafts.syntax import code
from freeze_compiler.drafts.words import first_free, plural, snake
from freeze_compiler.judge.attempts import Asked, Guess

_SUMMARY = "The judgements that stay with a model. Any of them can be replaced by plain code."
_LEAST_EXAMPLES, _MOST_EXAMPLES, _MOST_CHARACTERS = 2, 4, 3000  # every call pays for these


def decisions_source(plan: Blueprint) -> str:
    module = Module(_SUMMARY, plan.names.answer_rows, rows_from="")
    module.imports("freeze.runtime", "Answer", "decide")
    for row, name in plan.names.answer_rows.items():
        module.define_row(name, row)
    for decision in plan.decisions.values():
        names = {one.name: one.own for one in decision.fields}
        lines = (
            model_field(module, it.name, it.kind, names, _mark(module, it))
            for it in decision.fields
        )
        module.define(f"class {plan.names.answers[decision]}(Answer)", *lines)
        _define_question(plan, module, decision)
    for decision in filter(examples, plan.decisions.values()):
        module.imports("freeze.runtime", "Example")
        pairs = ((one.evidence, _answer(decision, one)) for one in examples(decision))
        written = ("Example(evidence={}, answer={}),".format(*map(module.value, p)) for p in pairs)
        module.add(f"{_examples_name(plan, decision)} = [{' '.join(written)}]")
    return module.source()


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
        for name, value in zip(_parameters(decision), decision.computed, strict=True)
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


def examples(decision: Decision) -> list[Asked]:
    """The shortest recorded case of each different answer. A second is there only to make two."""
    repeats: Counter[str] = Counter()
    ranked = []
    sure = {repr(it.evidence): it for it in decision.asked if not isinstance(it.answer, Guess)}
    for shown, asked in sorted(sure.items(), key=lambda pair: len(pair[0])):
        way = repr(next(iter(asked.answer.values()), None))
        ranked.append((repeats[way], len(shown), asked))
        repeats[way] += 1
    chosen: list[Asked] = []
    room = _MOST_CHARACTERS
    for repeat, size, asked in sorted(ranked, key=lambda it: it[0]):
        if size <= room and len(chosen) < (_LEAST_EXAMPLES if repeat else _MOST_EXAMPLES):
            chosen.append(asked)
            room -= size
    return chosen


def _answer(decision: Decision, asked: Asked) -> dict[str, Any]:
    is_lone = decision.form == "lone"
    return {decision.fields[0].name: asked.answer["answer"]} if is_lone else asked.answer


def _mark(module: Module, field: Field) -> str:
    if not field.mark:
        return ""
    module.imports("freeze.runtime", field.mark)
    ways = (
        f"{name}={module.value(tuple(it) if it[1:] else it[0])}"
        for name, it in field.only_if.items()
    )
    return f"{field.mark}({', '.join([*[quote(field.name)] * (field.own != field.name), *ways])})"


def _parameters(decision: Decision) -> list[str]:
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


def _define_question(plan: Blueprint, module: Module, decision: Decision) -> None:
    names, answer = _parameters(decision), plan.names.answers[decision]
    signature = [
        f"{name}: {module.annotation(_loosened(plan.types.expression(value)))}"
        for name, value in zip(names, decision.computed, strict=True)
        if name != "**"
    ] + [f"**shown: {module.annotation(m.ANY)}" for _ in {"**"} & {*names}]
    question = (
        module.value(decision.question) if isinstance(decision.question, str) else names.pop(0)
    )
    options = [f"{quote(one.name)}: {names.pop(0)}" for one in decision.fields if one.options]
    evidence = dict.fromkeys(
        f"{quote(one.keyword.value)}: {name}" if one.keyword else "**shown"
        for one, name in zip(decision.evidence, names, strict=True)
    )
    arguments = [answer, question, f"evidence={{{', '.join(evidence)}}}"]
    arguments += [f"options={{{', '.join(options)}}}"] * bool(options)
    arguments += [f"examples={_examples_name(plan, decision)}"] * bool(examples(decision))
    reason = decision.finding.reason
    module.define(
        f"def {plan.names.decisions[decision]}({', '.join(signature)}) -> {answer}",
        f"return decide({', '.join(arguments)},)",
        doc=reason[:1].upper() + reason[1:].removesuffix(".") + ".",
    )


def _loosened(kind: m.Type) -> m.Type:
    """A row is shown whole, and not only the keys that its type lists."""
    if isinstance(kind, m.Row) or kind.name == "dict":
        return m.of("Mapping", m.STR if isinstance(kind, m.Row) else m.ANY, m.ANY)
    inner = (m.ANY if isinstance(it, m.Row) else it for it in kind.arguments)
    return m.of(kind.name, *inner) if kind.arguments else kind


def _examples_name(plan: Blueprint, decision: Decision) -> str:
    return f"{plan.names.decisions[decision].upper()}_EXAMPLES"

"""decisions.py: each judgement's question, answer type and examples."""

from collections import Counter
from typing import Any

from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.files.state import field as model_field
from freeze_compiler.backend.judgements import Decision, Field
from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.writing.asking import parameters
from freeze_compiler.backend.writing.module import Module, quote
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


def _define_question(plan: Blueprint, module: Module, decision: Decision) -> None:
    names, answer = parameters(decision), plan.names.answers[decision]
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

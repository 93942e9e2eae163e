"""Reads each `decide` of a draft: its question, the fields of its answer, and its evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import libcst as cst

from freeze.errors import CompileError
from freeze.trace import Call
from freeze_compiler.backend.script import Script, block
from freeze_compiler.backend.script.hoisting import Hoisted
from freeze_compiler.backend.script.watching import Seen
from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.types.model import Type
from freeze_compiler.backend.types.schemas import answer_type
from freeze_compiler.choose.program import Program
from freeze_compiler.drafts.identifiers import field_names, singular, snake
from freeze_compiler.drafts.syntax import called, code, lone, value_of
from freeze_compiler.findings import Finding
from freeze_compiler.judge.attempts import Asked
from freeze_compiler.judge.sandbox import Blank, Halt, Sandbox

_MARKED = Finding("marked", "The author of the code marked this as a judgement.")


@dataclass(frozen=True)
class Field:
    """`name` is what the model sees, and `own` what the class calls it."""

    name: str
    own: str
    kind: Type
    options: cst.BaseExpression | None = None  # those that each run computes
    mark: str = ""  # as in "first_guess"
    only_if: Mapping[str, Sequence[Any]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Decision:
    """The draft gets a lone value, a `record` of its own class, or an `answer` with attributes."""

    call: cst.Call
    question: str | cst.BaseExpression
    form: Literal["lone", "record", "answer"]
    kind: cst.BaseExpression  # the type or the options, as the draft gave them
    fields: Sequence[Field]
    evidence: Sequence[cst.Arg]
    asked: Sequence[Asked]
    finding: Finding
    is_built: bool  # whether the answer is made into a class of the author's

    @property
    def computed(self) -> list[cst.BaseExpression]:
        """All that a node must still evaluate, in the author's order."""
        question = [] if isinstance(self.question, str) else [self.question]
        options = (one.options for one in self.fields if one.options)
        return [*question, *options, *(one.value for one in self.evidence)]


def decisions_of(seen: Seen, hoisted: Hoisted, program: Program) -> Iterator[Decision]:
    script = seen.script
    for mention in script.scopes.outer(script.body):
        if script.path(mention.node) == "decide":
            call = script.parent(mention.node)
            if not isinstance(call, cst.Call) or call.func is not mention.node:
                raise _unreadable(program, call or mention.node)
            yield _decision(call, seen, hoisted, program)


def _decision(call: cst.Call, seen: Seen, hoisted: Hoisted, program: Program) -> Decision:
    script, asked = seen.script, seen.asked.get(call, [])
    given = [one for one in call.args if not one.keyword and one.star != "**"]
    wanted = ("question", "options")[len(given) :]
    given += [it for name in wanted for it in call.args if it.keyword and it.keyword.value == name]
    if len(given) < 2 or any(one.star for one in given):
        raise _unreadable(program, call)
    question, kind, *current = (one.value for one in given)
    is_fixed = {one: _is_fixed(script, hoisted, one) for one in (question, kind)}
    text, blanks = _tried(
        program.judge.sandbox,
        hoisted,
        code(question) if is_fixed[question] else "''",
        code(kind) if is_fixed[kind] else "[]",
    )
    defined = next((it for it in script.find(cst.ClassDef) if it.name.value == code(kind)), None)
    if defined and not is_fixed[kind]:
        blanks = asked[0].blanks if asked else ()
    if not blanks or not all(isinstance(one, cst.Dict) for one in current):
        raise _unreadable(program, call)
    form: Any = "lone"
    if defined and is_answer_class(defined):
        form, fields = "answer", list(_answer_fields(defined, blanks, current))
    elif defined and [one.name for one in blanks] != ["answer"]:
        own = field_names([one.name for one in blanks])
        form, fields = "record", [_field(one, one.name, own[one.name]) for one in blanks]
    else:
        fields = [_lone_field(script, call, kind, blanks[0], is_fixed[kind], asked)]
    own = field_names([one.own for one in fields])
    conditions = {name for one in fields for name in one.only_if}
    if any(name != it for name, it in own.items()) or not all(map(str.isidentifier, conditions)):
        raise _unreadable(program, call)
    reasons = program.draft.reasons
    texts = (text, *(one.question for one in asked))
    return Decision(
        *(call, text if is_fixed[question] else question, form, kind, fields),
        evidence=[one for one in call.args if one not in given],
        asked=asked,
        finding=next((reasons[one] for one in texts if one in reasons), _MARKED),
        is_built=form != "answer" and any(map(_is_made, script.reach([kind]))),
    )


def _is_made(node: cst.CSTNode) -> bool:
    """Whether this is a class whose values are more than plain data."""
    return isinstance(node, cst.ClassDef) and "TypedDict" not in "".join(map(code, node.bases))


def is_answer_class(statement: cst.CSTNode) -> bool:
    bases = statement.bases if isinstance(statement, cst.ClassDef) else ()
    return any(code(it.value) == "Answer" for it in bases)


def _unreadable(program: Program, node: cst.CSTNode) -> CompileError:
    return CompileError(
        f"In {program.draft.name}, `{code(node):.80}` cannot become a decision. Call it by its "
        "name, as `decide(question, options_or_type, **evidence)`."
    )


def _is_fixed(script: Script, hoisted: Hoisted, value: cst.BaseExpression) -> bool:
    names = {one.name for one in script.scopes.outer([value])}
    inner = (script.mention(one) for one in script.find(cst.Name, [value]))
    calls = {script.applied(one) for one in script.find(cst.Call, [value])}
    return (
        not names & (script.variables - hoisted.names)
        and not any(one and one.owner for one in inner)
        and calls <= {"list", "sorted", "tuple"}
    )


def _tried(
    sandbox: Sandbox, hoisted: Hoisted, question: str, kind: str
) -> tuple[str, Sequence[Blank]]:
    """What the worker makes of a question and a type, whether or not a run came to ask it."""
    heard: list[tuple[str, Sequence[Blank]]] = [("", ())]

    class Listener:
        def call(self, *_: Any) -> Call:
            raise Halt

        def decide(self, question: str, blanks: Sequence[Blank], *_: Any) -> dict[str, Any]:
            heard.append((str(question), blanks))
            raise Halt

    source = f"{cst.Module(hoisted.top).code}\ndecide(({question}), ({kind}))"
    sandbox.run(source, {}, Listener())
    return heard[-1]


def _field(blank: Blank, name: str, own: str) -> Field:
    kind = answer_type(blank.schema, name)
    forms = blank.schema.get("anyOf", [blank.schema])
    lists_options = any("enum" in form.get("items", ()) for form in forms)
    return Field(name, own, kind, mark="may_repeat" * lists_options)


def _lone_field(
    script: Script,
    call: cst.Call,
    kind: cst.BaseExpression,
    blank: Blank,
    is_fixed: bool,
    asked: Sequence[Asked],
) -> Field:
    name = _purpose(script, call)
    own = field_names([name])[name]
    if is_fixed and (blank.schema or blank.options is None):
        return _field(blank, name, own)
    if is_fixed and isinstance(fixed := m.options(map(_hashable, blank.options or ())), m.Options):
        return Field(name, own, fixed)
    many = False
    while isinstance(kind, cst.Subscript) and script.path(kind.value) in ("list", "typing.Literal"):
        many |= script.path(kind.value) == "list"  # as in `list[Literal[tuple(names)]]`
        kind = getattr(kind.slice[0].slice, "value", kind.value)
    offered = m.type_of_all((it for one in asked for it in one.blanks[0].options or ()), {})
    return Field(name, own, m.of("list", offered) if many else offered, kind, "may_repeat" * many)


def _hashable(option: Any) -> Any:
    return option if isinstance(option, str | int) else ()


def _purpose(script: Script, call: cst.Call) -> str:
    """The tool's parameter that a lone answer goes to; or else its variable."""
    for use in script.uses(call):
        if fed := script.parameter_given(use):
            return fed[1] or "answer"
    if holder := script.holder(call):
        return holder.name
    for outer in script.around(call):
        if isinstance(outer, cst.BaseComp) and (holder := script.holder(outer)):
            return singular(holder.name)
        match outer:
            case cst.Call(func=cst.Attribute(value=cst.Name(name), attr=cst.Name("append"))):
                return singular(name)
            case cst.Assign(targets=[cst.AssignTarget(target=cst.Subscript() as place)]):
                key, table = value_of(place.slice[0].slice), snake(code(place.value))
                return key if isinstance(key, str) else singular(table) or "answer"
    return "answer"


def _answer_fields(
    defined: cst.ClassDef,
    blanks: Sequence[Blank],
    current: Sequence[cst.BaseExpression],
) -> Iterator[Field]:
    pairs = (it for one in current if isinstance(one, cst.Dict) for it in one.elements)
    options = {value_of(it.key): it.value for it in pairs if isinstance(it, cst.DictElement)}
    lines = [it for one in block(defined.body) if isinstance(it := lone(one), cst.AnnAssign)]
    for line, blank in zip(lines, blanks, strict=False):
        mark = called(line.value) if line.value else ""
        mark = mark if mark in ("first_guess", "may_repeat", "only_if") else ""
        kind = answer_type(blank.schema, blank.name)
        yield Field(
            blank.name, code(line.target), kind, options.get(blank.name), mark, blank.only_if
        )

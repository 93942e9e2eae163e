"""A pick that another row would fit as well."""

import ast
from collections.abc import Iterator

import libcst as cst

from freeze_compiler.drafts.changes import Change, Swap, Wrap, bracketed
from freeze_compiler.drafts.script import Place
from freeze_compiler.drafts.syntax import called, code, find, value_of
from freeze_compiler.fence.survey import Survey

_UNTIED = {"min": "least", "max": "greatest"}
_USES = (cst.Assign, cst.Attribute, cst.NamedExpr, cst.Subscript)


def ties(survey: Survey) -> Iterator[Change]:
    for call in find(survey.script.module, cst.Call):
        if called(call) in _UNTIED and len(call.args) == 2 and _key(survey, call):
            yield Swap(call.func, _UNTIED[called(call)])
    for cut in find(survey.script.module, cst.Subscript):
        sorting = _sorting(survey, cut.value)
        if sorting and (key := _key(survey, sorting)) and (at := _end(cut)):
            yield Wrap(cut.value, "untied", (f"key={key}", f"at={at}"))


def first_matches(survey: Survey) -> Iterator[Change]:
    """A search takes the first place in a text that fits. A mere test for one picks nothing."""
    for call in find(survey.script.module, cst.Call):
        is_used = isinstance(survey.script.parent_of[call], _USES)
        if is_used and code(call.func) == "re.search":
            yield Wrap(call, "expect_one_match")


def lone_rows(survey: Survey) -> Iterator[Change]:
    """Code that takes the first row, where the runs never had a second."""
    script, counts = survey.script, dict[cst.BaseExpression, str]()
    for cut in find(script.module, cst.Subscript):
        if _end(cut) in ("1", "-1") and isinstance(cut.slice[0].slice, cst.Index):
            counts[cut.value] = f"len({code(cut.value)}) if type({code(cut.value)}) is list else 2"
    for call in find(script.module, cst.Call):
        if called(call) == "next" and isinstance(rows := call.args[0].value, cst.GeneratorExp):
            counts[rows] = f"len(list({bracketed(rows)}))"
    more: dict[Place, list[str]] = {}
    for node in filter(script.is_pure, counts):
        more.setdefault(script.place_of[node], []).append(counts[node])
    seen = survey.look(more)
    for node, text in counts.items():
        sizes = [one.values.get(text, 2) for one in seen.get(script.place_of[node], ())]
        if sizes and max(sizes) <= 1 and f"len({code(node)})" not in script.module.code:
            yield Wrap(node, "sole")


def flags(survey: Survey) -> Iterator[Change]:
    """Those that every picked row had, where no variable holds the row."""
    script = survey.script
    for call in find(script.module, cst.Call):
        inline = isinstance(script.parent_of[call], cst.Subscript | cst.Attribute)
        if called(call) in _UNTIED and inline and script.is_pure(call):
            place = script.place_of[call]
            text = f"repr([it for it in dict({code(call)}).items() if type(it[1]) is bool])"
            seen = survey.look({place: [text]})[place]
            rows = [set(ast.literal_eval(one.values.get(text, "[]"))) for one in seen]
            steady = sorted(set.intersection(*rows)) if rows[1:] else []
            if held := {name: [it] for name, it in steady if not survey.usage.mentions(name)}:
                yield Wrap(call, "expect_fields", (repr(held),))


def _key(survey: Survey, call: cst.Call) -> str:
    """Its code, unless the author has already broken ties."""
    key = next((it.value for it in call.args if it.keyword and it.keyword.value == "key"), None)
    thought_of = isinstance(key, cst.Lambda) and isinstance(key.body, cst.Tuple)
    return code(key) if key and not thought_of and survey.script.is_pure(key) else ""


def _sorting(survey: Survey, rows: cst.BaseExpression) -> cst.Call | None:
    """The call that put these rows in order."""
    found = [rows]
    if isinstance(rows, cst.Name):
        lines = (
            one.line for one in survey.script.places if isinstance(one.line, cst.Assign | cst.Expr)
        )
        starts = (f"{rows.value} = ", f"{rows.value}.sort(")
        found = [one.value for one in lines if code(one).startswith(starts)]
    last = found[-1] if found else None
    sorts = isinstance(last, cst.Call) and code(last.func) in ("sorted", f"{code(rows)}.sort")
    return last if sorts and isinstance(last, cst.Call) else None


def _end(cut: cst.Subscript) -> str:
    """The code of the place where it cuts a list."""
    match cut.slice:
        case [cst.SubscriptElement(cst.Index(index))]:
            return {"0": "1", "-1": "-1"}.get(repr(value_of(index)), "")
        case [cst.SubscriptElement(cst.Slice(None, cst.BaseExpression() as at, None))]:
            return code(at)
        case [cst.SubscriptElement(cst.Slice(cst.UnaryOperation() as at, None, None))]:
            return code(at)
    return ""

"""What is read out of a text must be there whole and plainly."""

import re
from collections.abc import Iterator
from typing import Any

import libcst as cst

from freeze.guards._prose import doubts, is_in_prose, neighbours, places
from freeze_compiler.drafts.changes import Change, Insert, Wrap
from freeze_compiler.drafts.script import Place
from freeze_compiler.drafts.syntax import TIDIERS, called, children, code, find, value_of
from freeze_compiler.evidence.prose import Cut, form_of, has_prose, in_sentences
from freeze_compiler.fence.survey import Survey
from freeze_compiler.fence.usage import path_in, path_of
from freeze_compiler.findings import Finding

_MATCHERS = frozenset({"extract", "re.findall", "re.match", "re.search", "re.split"})
_CUTTERS = frozenset({"partition", "rpartition", "rsplit", "split", "splitlines"})


def pieces(survey: Survey) -> Iterator[Change | Finding]:
    script = survey.script
    texts = {node: text for node, text in _cuts(script.module) if script.is_pure(node)}
    more: dict[Place, list[str]] = {}
    for node, text in texts.items():
        more.setdefault(script.place_of[node], []).extend((code(node), text))
    seen = survey.look(more)
    # A write's reply is the tool's own wording, which another guard holds to its form.
    replies = [call.result for run in survey.evidence.runs for call in run.writes]
    held: set[str] = set()
    known: set[str] = set()
    for node, text in texts.items():
        pairs = (
            (x.values.get(code(node)), x.values.get(text)) for x in seen[script.place_of[node]]
        )
        strings = ((a, b) for a, b in pairs if isinstance(a, str) and isinstance(b, str))
        cuts = [(a, b) for a, b in strings if a and a in b and b not in replies]
        words = (x for piece, whole in cuts for at in places(piece, whole) for x in neighbours(at))
        beside = tuple(sorted(set(words)))
        known |= {text} if cuts else set()
        in_prose = any(is_in_prose(*cut) for cut in cuts)
        if in_sentences(cuts) and not script.place_of[node].in_loop and text not in held:
            held.add(text)
            yield _held_to_form(survey, script.place_of[node], text, cuts)
        plain = cuts and not any(any(doubts(*cut, beside)) for cut in cuts)
        if plain and (in_prose or _may_be_cut_short(node, cuts)) and survey.may_quote(beside):
            yield Wrap(node, "expect_plain", (text, *[f"beside={beside!r}"] * bool(beside)))
    yield from _readings(survey, known, replies)


def _readings(survey: Survey, known: set[str], replies: list[Any]) -> Iterator[Change | Finding]:
    """Code may also count, index or search free text for a word that the task does not give."""
    script = survey.script
    for point in (one for one in survey.points if not one.place.in_loop):
        for text, values in point.values.items():
            prose = all(isinstance(it, str) and "\n" not in it for it in values)
            prose = prose and any(map(has_prose, values)) and values[0][:1] not in "[{<"
            if not prose or values[0] in replies:
                continue
            every = find(script.module, cst.BaseExpression)
            uses = (it for it in every if path_of(it) == (path_in(text) or None))
            if any(code(it) not in known and _is_read(survey, it) for it in uses) and point.is_new(
                text, "form"
            ):
                yield _held_to_form(survey, point.place, text, [("", one) for one in values])


def _is_read(survey: Survey, text: cst.CSTNode) -> bool:
    user = survey.script.parent_of[text]
    while isinstance(user, cst.Attribute) and user.attr.value in TIDIERS:
        user = survey.script.parent_of[survey.script.parent_of[user]]
    if isinstance(user, cst.ComparisonTarget) and isinstance(user.operator, cst.In | cst.NotIn):
        sought = value_of(cst.ensure_type(survey.script.parent_of[user], cst.Comparison).left)
        return isinstance(sought, str) and sought.casefold() not in survey.evidence.brief.casefold()
    return isinstance(user, cst.Attribute | cst.CompFor | cst.For | cst.Subscript)


def _held_to_form(survey: Survey, place: Place, text: str, cuts: list[Cut]) -> Change | Finding:
    """With no such form, it is a judgement, and a draft that asks a model will be preferred."""
    if (form := form_of(cuts)) and survey.may_quote(form.split(), longest=1000):
        return Insert(place.statement, f"expect_form({text}, {form!r})")
    return Finding(
        "read-from-prose", f"Code reads a value from the sentences in {survey.name(text)}."
    )


def _cuts(node: cst.CSTNode) -> Iterator[tuple[cst.BaseExpression, str]]:
    if isinstance(node, cst.BaseExpression) and (text := _text_of(node)):
        yield node, text
    elif called(node) != "expect_plain":
        for child in children(node):
            yield from _cuts(child)


def _text_of(node: cst.CSTNode) -> str:
    """The code of the text that an expression cuts a piece from, or ""."""
    match node:
        case cst.Call(function, [_, text, *_]) if code(function) in _MATCHERS:
            return _text_of(text.value) or code(text.value)
        case cst.Call(cst.Attribute(whole, cst.Name(name))) if name in _CUTTERS:
            return _text_of(whole) or code(whole)
        case cst.Call(cst.Attribute(found, cst.Name("group" | "groups"))):
            return _text_of(found) or f"{code(found)}.string"
        case cst.Call(cst.Attribute(inner, cst.Name("strip" | "lstrip" | "rstrip"))):
            return _text_of(inner)
        case cst.Call(cst.Name("first" | "last" | "only"), [cst.Arg(inner), *_]) | cst.Subscript(
            inner
        ):
            return _text_of(inner)
    return ""


def _may_be_cut_short(node: cst.CSTNode, cuts: list[tuple[str, str]]) -> bool:
    """Whether a pattern takes one word from after a label, where a value may have several."""
    open_ended = re.search(r"""[+*]\)['"]""", code(node)) and "(." not in code(node)
    return bool(open_ended) and all(piece.isalpha() or piece.isdigit() for piece, _ in cuts)

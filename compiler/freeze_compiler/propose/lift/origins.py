"""Where each literal may have come from, if the agent read it and typed it back."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import libcst as cst

from freeze.trace.likeness import is_number, same
from freeze_compiler.drafts.script import Place, Script
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, called, children, code, find, value_of
from freeze_compiler.evidence.numbers import numbers_in
from freeze_compiler.evidence.prose import token
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.values import atoms

_LITERALS = cst.SimpleString | cst.BaseNumber | cst.FormattedString
_BY_ID = re.compile(r"\['[^']*\d\d")  # a path through one run's own key
_MOST_SOURCES = 4


@dataclass(frozen=True, eq=False)
class Literal:
    """`sources` has code that gives its value, the likeliest first. None leaves it be."""

    node: cst.BaseExpression
    sources: tuple[str | None, ...]
    is_sure: bool  # whether the first needs no other run to confirm it


class Origins:
    def __init__(self, run: Run, evidence: Evidence) -> None:
        self._run, self._brief = run, evidence.brief
        self._others = [one for one in evidence.runs if one is not run]
        self._is_typed = cache(self._seems_typed)

    def literals(self, script: Script, at_hand: Mapping[Place, Mapping[str, Any]]) -> list[Literal]:
        """Those that have a source. `at_hand` has the values at each statement, by their code."""
        rebound = script.flow.of(*script.module.body).binds - _typed_inputs(script, self._run)
        rebound |= {one.name.value for one in find(script.module, cst.Param)}
        inputs = {name: it for name, it in self._run.inputs.items() if name not in rebound}
        for name in script.flow.of(*script.module.body).uses & inputs.keys():
            value = inputs[name]
            varied = any(not same(one.inputs[name], value) for one in self._others)
            is_round = is_number(value) and value % 100 == 0 and not self._is_told(value)
            if not varied and (is_round or not _is_distinct(value)):
                del inputs[name]  # the 2 of `round(total / parts, 2)`: the fence holds that input
        nodes = list(_literal_nodes(script.module))
        uses = {name: _uses(script, nodes, name, value) for name, value in inputs.items()}
        written = {node for act in script.acts for node in find(act, cst.BaseExpression)}
        found: list[Literal] = []
        is_result = cache(lambda text: text not in self._run.inputs and not _BY_ID.search(text))
        for node in nodes:
            values = at_hand.get(script.place_of[node], {})
            results = {text: it for text, it in values.items() if is_result(text)}
            # With one run, no other would show that a short number in a write was typed back.
            lone = node in written and not self._others
            literal = self._traced(node, inputs, uses, results, _is_handed_on(script, node), lone)
            if any(literal.sources) and _is_outside(node, found):
                found.append(literal)
        return found

    def _traced(
        self,
        node: cst.BaseExpression,
        inputs: Mapping[str, Any],
        uses: Mapping[str, int],
        results: Mapping[str, Any],
        handed_on: bool,
        lone: bool,
    ) -> Literal:
        value = value_of(node)
        named = [name for name, it in inputs.items() if _as(name, it, value)]
        exact = [_as(name, inputs[name], value) for name in named]
        own = value is not NOT_A_LITERAL and self.is_own(value)
        read = [text for text, it in results.items() if (own or handed_on) and same(it, value)]
        read = sorted(read, key=lambda text: ("len(" in text, len(text)))[:_MOST_SOURCES]
        likely = [name for name in inputs if self._is_typed(name, uses[name])]
        if named:
            typed = bool(set(named) & set(likely))
            sure = len(named) == 1 and (uses[named[0]] == 1 or _is_distinct(value))
            return Literal(node, (*exact, None, *read) if typed else (None, *exact, *read), sure)
        if read:
            first = own and handed_on and (_is_distinct(value) or (lone and _is_amount(value)))
            return Literal(node, (*read, None) if first else (None, *read), is_sure=not first)
        short = {t for t, it in results.items() if lone and _is_amount(it) and str(it)[1:]}
        texts = {t: it for t, it in results.items() if _is_distinct(it) or t in short}
        texts = {t: it for t, it in texts.items() if handed_on and self.is_own(it)}
        inside = [name for name, it in inputs.items() if _spliced(node, {name: it})]
        parts = [
            {name: inputs[name] for name in inside if name in likely} | texts,
            {name: inputs[name] for name in inside if _is_distinct(inputs[name])},
            {name: inputs[name] for name in inside},
            {},
        ]
        sure = all(uses[name] == 1 or _is_distinct(inputs[name]) for name in inside)
        sources = tuple(dict.fromkeys(_spliced(node, one) for one in parts))
        return Literal(node, sources, sure and not _spliced(node, texts))

    def _seems_typed(self, name: str, uses: int) -> bool:
        """Whether a literal that equals this input is more likely that input than a constant."""
        value = self._run.inputs[name]
        unlike = (one for one in self._others if not same(one.inputs[name], value))
        elsewhere = any(token(str(value)).search(_code_of(one)) for one in unlike)
        return uses == 1 or not (elsewhere or (not _is_distinct(value) and self._is_told(value)))

    def is_own(self, value: Any) -> bool:
        """Whether nothing but this run has the value."""
        if isinstance(value, list | tuple):
            return any(map(self.is_own, value))
        is_atom = is_number(value) or (isinstance(value, str) and value.strip())
        return bool(is_atom) and not self._is_told(value) and not self._is_in(value, self._rest)

    def _is_told(self, value: Any) -> bool:
        return self._is_in(value, self._brief)

    @staticmethod
    def _is_in(value: Any, text: str) -> bool:
        return str(value) in text and bool(token(str(value)).search(text))

    @cached_property
    def _rest(self) -> str:
        written = (str([it.arguments for it in one.writes]) for one in self._others)
        return "\n".join([*map(_code_of, self._others), *written])

    def leftovers(self, source: str) -> list[str]:
        """What ties a draft to this run: an input that it ignores, or data typed into it."""
        tree = ast.parse(source)
        names = {one.id for one in ast.walk(tree) if isinstance(one, ast.Name)}
        constants = [one.value for one in ast.walk(tree) if isinstance(one, ast.Constant)]
        text = "\n".join(map(str, constants))
        found = []
        for name, value in self._run.inputs.items():
            if any(not same(one.inputs[name], value) for one in self._others):
                pieces = [it for it in re.findall(r"\w{4,}", str(value)) if not self._is_told(it)]
                typed = any(re.search(rf"\b{piece}\b", text) for piece in pieces)
                found += [name] * (typed or name not in names)
        data = {str(it) for call in self._run.events for it in atoms(call.result)}
        inside = {it for whole in data for it in re.findall(r"\w[\w.-]*\w", whole)}
        data |= inside | {str(float(it)) for it in inside if re.fullmatch(r"\d+\.\d+", it)}
        words = {*map(str, constants), *re.findall(r"'([^']+)'", text)}
        return found + sorted(it for it in words & data if _is_distinct(it) and self._is_data(it))

    def has_typed_amount(self, script: Script) -> bool:
        """Whether it writes or answers a number that has no source, not even in the task."""
        acts = (one for one in script.acts if not script.place_of[one].within)
        given = (value_of(it) for act in acts for it in script.arguments(act).values())
        return any(_is_amount(it) and self.is_own(it) for it in given)

    def has_typed_values(self, script: Script) -> bool:
        """Whether it has a text of this run's alone, or an amount that the task does not give."""
        texts = [it.value for it in find(script.module, cst.FormattedStringText)]
        texts += map(value_of, find(script.module, cst.SimpleString))
        stated = numbers_in(self._brief)
        rates = [it for one in stated for it in (one / 100, 1 + one / 100, 1 - one / 100)]
        amounts = (
            value_of(it) for it in find(script.module, cst.BaseNumber) if _counts(script, it)
        )
        given = {0, *stated, *(round(it, 9) for it in rates if it % 1)}
        return any(map(self.is_own, texts)) or not given.issuperset(amounts)

    def _is_data(self, text: str) -> bool:
        seen = (str(call.result) for one in self._others for call in one.events)
        return self.is_own(text) and (
            bool(re.search(r"\d", text)) or not any(text in it for it in seen)
        )


def _is_outside(node: cst.CSTNode, found: list[Literal]) -> bool:
    return not any(node in find(one.node, type(node)) for one in found[-1:])


def _literal_nodes(node: cst.CSTNode) -> Iterator[cst.BaseExpression]:
    whole = isinstance(node, cst.List | cst.Tuple | cst.UnaryOperation | cst.Dict)
    if isinstance(node, _LITERALS) or (whole and value_of(node) not in (NOT_A_LITERAL, [], (), {})):
        yield node  # type: ignore[misc]
    if not isinstance(node, _LITERALS | cst.Annotation | cst.MatchPattern):
        for child in children(node):
            yield from _literal_nodes(child)


def _typed_inputs(script: Script, run: Run) -> set[str]:
    """Those that the code sets to the value that they have."""
    return {
        name
        for one in find(script.module, cst.Assign)
        if (name := code(one.targets[0].target)) in run.inputs
        if same(value_of(one.value), run.inputs[name])
    }


def _uses(script: Script, nodes: list[cst.BaseExpression], name: str, value: Any) -> int:
    """How often the code names an input, or spells its value."""
    named = name in script.flow.of(*script.module.body).uses
    texts = (code(node) for node in nodes if isinstance(node, _LITERALS))
    return named + sum(len(token(str(value)).findall(text)) for text in texts)


def _is_handed_on(script: Script, node: cst.CSTNode) -> bool:
    """Whether it goes to a tool, the answer or a variable. In a test, it would meet itself."""
    parent = script.parent_of[node]
    if isinstance(parent, cst.BaseElement | cst.BaseDictElement | cst.ConcatenatedString):
        return _is_handed_on(
            script, parent if isinstance(parent, cst.BaseString) else script.parent_of[parent]
        )
    if isinstance(parent, cst.Arg):
        return called(script.parent_of[parent]) in (*script.tools, "final_answer")
    return isinstance(parent, cst.Assign)


def _counts(script: Script, number: cst.CSTNode) -> bool:
    """Unlike an index, the digits to round to, or the 1 and the 100 of a percentage."""
    parent = script.parent_of[number]
    if isinstance(parent, cst.BinaryOperation):
        is_sum = isinstance(parent.operator, cst.Add | cst.Subtract)
        return code(number) != ("1" if is_sum else "100")
    if isinstance(parent, cst.Arg) and isinstance(call := script.parent_of[parent], cst.Call):
        return not (code(call.func).endswith("round") and parent is call.args[-1])
    return not isinstance(parent, cst.Index | cst.Slice)


def _as(name: str, given: Any, value: Any) -> str:
    """Code that makes this value of an input, or ""."""
    if isinstance(value, bool) or value is None:
        return ""
    if same(given, value):
        return name
    convertible = isinstance(value, str | int | float) and str(given) == str(value)
    return f"{type(value).__name__}({name})" if convertible else ""


def _spliced(node: cst.BaseExpression, values: Mapping[str, Any]) -> str | None:
    """The string as an f-string in which these values are their code, if it has any of them."""
    if isinstance(node, cst.SimpleString) and "b" not in node.prefix:
        parts: list[Any] = [node.raw_value.replace("{", "{{").replace("}", "}}")]
        start, quote = f"f{node.prefix.replace('u', '')}{node.quote}", node.quote
    elif isinstance(node, cst.FormattedString):
        parts = [it.value if isinstance(it, cst.FormattedStringText) else it for it in node.parts]
        start, quote = node.start, node.quote
    else:
        return None
    spelt = {
        str(it): text
        for text, it in reversed([*values.items()])
        if isinstance(it, str) or is_number(it)
    }
    spelt = {
        it: text for it, text in spelt.items() if it.strip() and not re.search(r"[{}\\]", it + text)
    }
    if not spelt:
        return None
    pattern = "|".join(token(it).pattern for it in sorted(spelt, key=len, reverse=True))
    other = "'" if quote[0] == '"' else '"'

    def slot(found: re.Match[str]) -> str:
        return f"{{{spelt[found[0]].replace(quote[0], other)}}}"

    new = [re.sub(pattern, slot, it) if isinstance(it, str) else it for it in parts]
    body = "".join(it if isinstance(it, str) else code(it) for it in new)
    return None if new == parts else f"{start}{body}{quote}"


def _is_distinct(value: Any) -> bool:
    """Whether a value is too particular to be met twice by chance."""
    if isinstance(value, list | tuple | dict):
        return bool(value)
    return len(re.sub(r"\.0$|\W", "", str(value))) >= 3 + is_number(value) and not isinstance(
        value, bool | None
    )


def _is_amount(value: Any) -> bool:
    return is_number(value) and value not in (0, 1)


def _code_of(run: Run) -> str:
    return "\n".join(step.code for step in run.trace.steps)

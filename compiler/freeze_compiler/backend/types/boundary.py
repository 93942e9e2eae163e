"""The types of what comes into a graph: from a tool's schema first, and from seen values second.

These are checked at run time, so they ask for no more than the draft needs.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import libcst as cst

from freeze_compiler.backend.script import Script
from freeze_compiler.backend.script.watching import is_table
from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.types.model import Row, Type
from freeze_compiler.backend.types.schemas import DEEPEST, Schema, forms, scalar
from freeze_compiler.drafts.syntax import value_of

_COUNTED = re.compile(r"(?i)(^|_)(id|count|index|number|page|year|n|num)(_|$)")
_PAGE_KEYS = frozenset({"data", "entries", "items", "records", "results", "rows"})
_GETTERS = ("getattr", "operator.attrgetter", "operator.itemgetter")
_Places = Sequence[cst.CSTNode]  # where the draft gets a value


class Boundary:
    """`fields` are the attributes that stand for a record's keys."""

    def __init__(self, script: Script, fields: Collection[cst.CSTNode]) -> None:
        self._script = script
        self.rows: dict[frozenset[Any], Type] = {}
        self._lookups: dict[str, list[cst.CSTNode]] = defaultdict(list)
        for attribute in filter(fields.__contains__, script.find(cst.Attribute)):
            self._lookups[attribute.attr.value].append(attribute)
        for text in script.find(cst.SimpleString):
            if place := self._lookup(text):
                self._lookups[value_of(text)].append(place)

    def result(self, tool: str, met: Sequence[Any], others: Sequence[Any]) -> Type:
        """`met` are the results that the draft got, and `others` those that only the runs got."""
        script, schema = self._script, self._script.tools[tool].returns
        calls = script.calls_of(tool)
        kind = self._read(schema, schema, [*met, *others], (tool, tool), calls)
        uses = [use for call in calls for use in script.uses(call)]
        if kind == m.NONE:  # mypy lets no code touch the result of a function that only gives None
            return kind if all(isinstance(script.parent(it), cst.Expr) for it in uses) else m.ANY
        if any(script.applied(script.call_given(it)).endswith(".expect_rows") for it in uses):
            return kind if schema or kind == m.ANY else m.join(m.of("list", m.NOTHING), kind, m.STR)
        if all(map(self._takes_anything, uses)) or any(map(self._is_told_apart, uses)):
            return kind
        # The draft treats the result as one thing, so the schema's other forms are something new.
        kinds = dict.fromkeys(m.type_of(value, {}) for value in met) if kind.members[1:] else [kind]
        seen = [one for one in kind.members if any(m.join(it, one).name != "union" for it in kinds)]
        kept = seen or [one for one in kind.members if one.arguments] or [kind]
        return m.join(*kept, *[m.NONE] * (m.NONE in kind.members and self._may_be_none(calls)))

    def input(self, name: str, values: Sequence[Any]) -> Type:
        places = [one.node for one in self._script.scopes.of[None, name]]
        kind = self._read({}, {}, values, (name, name), places)
        # Text from a file or a command line is read as this type, and "3" must not become 3.0.
        is_whole = kind == m.FLOAT and any(type(one) is int for one in values)
        return m.of("union", m.INT, m.FLOAT) if is_whole else kind

    def _lookup(self, text: cst.SimpleString) -> cst.CSTNode | None:
        """The expression that takes this text for a key."""
        script, parent = self._script, self._script.parent(text)
        if isinstance(parent, cst.Index):
            return script.parent(script.parent(parent))
        if isinstance(parent, cst.Comparison):
            is_sought = isinstance(parent.comparisons[0].operator, cst.In | cst.NotIn)
            return parent if is_sought else None
        if call := script.call_given(text):
            is_get = isinstance(call.func, cst.Attribute) and call.func.attr.value == "get"
            if (is_get and call.args[0] is parent) or script.applied(call) in _GETTERS:
                return call
        return None

    def _takes_anything(self, use: cst.CSTNode) -> bool:
        script, given = self._script, self._script.applied(self._script.call_given(use))
        is_shown = isinstance(script.parent(use), cst.Expr | cst.FormattedStringExpression)
        return is_shown or given in ("decide", "final_answer") or given.startswith("freeze.guards.")

    def _is_told_apart(self, use: cst.CSTNode) -> bool:
        """Whether the draft, or a helper that it goes to, may ask what kind of value this is."""
        script, parent = self._script, self._script.parent(use)
        if isinstance(parent, cst.Comparison):
            return isinstance(parent.comparisons[0].operator, cst.Equal | cst.NotEqual)
        if not (call := script.call_given(use)):
            return isinstance(parent, cst.Match)
        return any(one.name in ("isinstance", "type") for one in script.given([call.func]))

    def _is_whole(self, places: _Places, met: _Places = ()) -> bool:
        """Whether the draft uses the number where only a whole one will do."""
        script = self._script
        for use in (use for place in places for use in script.uses(place)):
            tool, name = script.parameter_given(use) or ("", "")
            wanted = script.evidence.parameters(tool).get(name, {}) if tool else {}
            is_place = isinstance(script.parent(use), cst.Index | cst.Slice)
            function = script.applied(call := script.call_given(use))
            if is_place or function == "range" or wanted.get("type") == "integer":
                return True
            operator = getattr(script.parent(use), "operator", None)
            whole = script.parent(use) if isinstance(operator, cst.Add | cst.Subtract) else None
            whole = call if function in ("abs", "max", "min") else whole
            if whole and whole not in met and self._is_whole([whole], (*met, whole)):
                return True
        return False

    def _may_be_none(self, places: Iterable[cst.CSTNode]) -> bool:
        """Whether the draft provides for that."""
        script = self._script
        for use in (use for place in places for use in script.uses(place)):
            match getattr(script.parent(use), "comparisons", None):
                case [cst.ComparisonTarget(comparator=cst.Name("None"))]:
                    return True
            if script.is_tested(use):
                return True
        return False

    def _read(
        self,
        schema: Any,
        root: Schema,
        values: Sequence[Any],
        labels: tuple[str, ...],
        places: _Places,
    ) -> Type:
        """`labels` are the tool or the input, and then what each level down to here is called."""
        if tables := [one for one in values if is_table(one)]:
            return m.join(*(m.type_of(one, {}) for one in (*tables, *values)))
        if len(labels) > DEEPEST + 2:
            return m.ANY
        if (known := forms(schema, root)) != [{}]:
            if sum(form.get("type") == "object" for form in known) > 1:
                known = [{"type": "object"} if it.get("type") == "object" else it for it in known]
            return m.join(*(self._form(form, root, values, labels) for form in known))

        def of_class(example: Any) -> Type:
            if isinstance(example, dict | list):
                form = {"type": "object" if isinstance(example, dict) else "array"}
                return self._form(form, root, values, labels)
            if type(example) is int:
                return m.INT if _COUNTED.search(labels[-1]) or self._is_whole(places) else m.FLOAT
            return m.ANY if isinstance(example, tuple | set | frozenset) else m.type_of(example, {})

        kind = m.join(*map(of_class, {type(value): value for value in values}.values()))
        if kind in (m.NOTHING, m.NONE):
            return m.ANY
        return m.join(kind, m.NONE) if kind != m.BOOL and self._may_be_none(places) else kind

    def _form(
        self, form: Schema, root: Schema, values: Sequence[Any], labels: tuple[str, ...]
    ) -> Type:
        if form.get("type") == "object":
            return self._object(form, root, [it for it in values if isinstance(it, dict)], labels)
        if form.get("type") != "array":
            return scalar(form)
        sequences = [value for value in values if isinstance(value, list | tuple | set | frozenset)]
        if "prefixItems" in form or any(not isinstance(value, list) for value in sequences):
            return m.ANY
        items = [item for value in sequences for item in value]
        item = self._read(form.get("items", {}), root, items, (*labels, labels[-1]), ())
        return m.of("list", m.common(item))

    def _object(
        self, form: Schema, root: Schema, rows: list[dict[Any, Any]], labels: tuple[str, ...]
    ) -> Type:
        declared, others = form.get("properties", {}), form.get("additionalProperties", {})
        known = dict.fromkeys([*declared, *(key for row in rows for key in row)])
        shared = [key for key in known if all(key in row for row in rows if row)]
        by_data = not declared and 2 * len(shared) < len(known)
        keys = tuple(key for key in known if key in self._lookups)
        if by_data or not keys:
            held = [value for row in rows for value in dict.values(row)] * by_data
            values = self._read(others, root, held, (*labels, labels[-1]), ())
            key_type = m.type_of_all(known, {}) if known else m.STR
            kind = m.of("dict", key_type, m.ANY if declared else m.common(values))
        else:
            kinds = []
            for key in keys:
                held, schema = [row[key] for row in rows if key in row], declared.get(key, others)
                kinds.append(self._read(schema, root, held, (*labels, key), self._lookups[key]))
            tested = (k for k in keys for it in self._lookups[k] if isinstance(it, cst.Comparison))
            required = {*form.get("required", ()), *(set(shared) - set(declared) - set(tested))}
            optional = frozenset(
                k for k in keys if k not in required or any(k not in r for r in rows)
            )
            label = form.get("title") or _label(labels, keys)
            kind = Row("row", tuple(kinds), keys, optional, label)
        if not by_data:
            self.rows = {frozenset(row): kind for row in rows if row} | self.rows
        return kind


def _label(labels: tuple[str, ...], keys: tuple[str, ...]) -> str:
    """In a page of offers, the rows under "items" are the offers."""
    source, label = labels[0], labels[-1]
    goes_on = _PAGE_KEYS.intersection(keys) and any("next" in it or "more" in it for it in keys)
    return (
        source if label in _PAGE_KEYS else f"{label}_page" if label == source and goes_on else label
    )

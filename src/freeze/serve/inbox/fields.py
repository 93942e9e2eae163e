"""A form, made from a JSON Schema and the value that stands now, and the reading of what is sent.

What a person leaves alone is never read back from its text, so it stays exactly as it was.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from freeze.errors import InputError
from freeze.serve.inbox.amounts import amount, as_float, whole
from freeze.text.plain_json import jsonable
from freeze.web.showing import on_one_line, visible

Posted = Mapping[str, Sequence[str]]
UNSET: Any = object()  # stands for no value, where None is one
_MOST_PARTS, _DEEPEST = 40, 4  # past these, a value is written as JSON
_SPARE_ITEMS = 8
_KINDS = {
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "decimal",
    str: "string",
    date: "date",
    datetime: "date-time",
    time: "time",
    dict: "object",
    list: "array",
    tuple: "array",
}
_TIMES: dict[str, Any] = {"date": date, "date-time": datetime, "time": time}


class Misread(InputError):
    """What is wrong with the fields, by their `key`."""

    def __init__(self, faults: dict[str, str]) -> None:
        super().__init__("Nothing was sent. See the note under the marked field.")
        self.faults = faults


@dataclass(frozen=True)
class Field:
    """`key` names it in the form. `kind` is a JSON Schema's type or format, or one of "choice",
    "several", "lines" (an array whose one part tells how to read each line), "json" and "fixed".
    """

    key: str
    name: str
    kind: str
    value: Any
    hint: str = ""
    takes_none: bool = False
    options: Sequence[Any] = ()
    parts: Sequence["Field"] = ()

    @property
    def is_new(self) -> bool:
        return self.value is UNSET

    def is_filled_in(self, posted: Posted) -> bool:
        return any(posted.get(self.key, ())) or any(it.is_filled_in(posted) for it in self.parts)

    @property
    def labels(self) -> list[str]:
        words = {True: "Yes", False: "No", None: "None of these"}
        return [words[it] if it is None or type(it) is bool else _spelt(it) for it in self.options]

    @property
    def shown(self) -> list[str]:
        """What the form holds at first, as a browser would send it back."""
        if self.kind in ("choice", "several"):
            held = self.value if self.kind == "several" else [self.value]
            held = jsonable([it for it in held if it is not UNSET]) if _is_list(held) else []
            return [str(n) for n, it in enumerate(self.options) if it in held]
        if self.value is UNSET or self.value is None:
            return [""]
        if self.kind == "json":
            return [visible(json.dumps(jsonable(self.value), indent=2, ensure_ascii=False))]
        each = self.value if self.kind == "lines" else [self.value]
        return [visible("\n".join(map(_spelt, each)))]

    def read(self, posted: Posted) -> Any:
        """The new value, or UNSET if the field was left alone. Raises Misread."""
        if self.kind in ("object", "array"):
            return self._from_parts(posted)
        sent = [it.replace("\r\n", "\n") for it in posted.get(self.key, ())]
        if self.kind == "fixed" or sent == self.shown or not (sent or self.kind == "several"):
            return UNSET
        try:
            if self.kind in ("choice", "several"):
                return self._chosen(sent)
            return self._from_text(sent[0])
        except InputError as error:
            raise Misread({self.key: str(error)}) from None

    def _from_parts(self, posted: Posted) -> Any:
        new = changes(self.parts, posted)
        if self.kind == "object":
            old = self.value if isinstance(self.value, dict) else {}
            return dict(dict.items(old)) | new if new else UNSET
        kept = [it for it in self.parts if f"{it.key}.drop" not in posted]
        items = [one for it in kept if (one := new.get(it.name, it.value)) is not UNSET]
        if not new and len(kept) == len(self.parts):
            return UNSET
        return tuple(items) if isinstance(self.value, tuple) else items

    def _chosen(self, sent: list[str]) -> Any:
        options = {str(n): it for n, it in enumerate(self.options)}
        if not {*sent} <= options.keys():
            raise InputError("Choose from what is offered.")
        if self.kind == "choice":
            return options[sent[0]]
        old = jsonable(self.value) if _is_list(self.value) else []
        chosen = [options[it] for it in sent]
        return [it for it in old if it in chosen] + [it for it in chosen if it not in old]

    def _from_text(self, text: str) -> Any:
        if self.kind == "lines":
            old = {visible(_spelt(it)): it for it in self.value} if _is_list(self.value) else {}
            lines = filter(str.strip, text.split("\n"))
            return [old[it] if it in old else self.parts[0]._from_text(it) for it in lines]
        if not text.strip() and self.takes_none:
            return None
        if self.kind == "string":
            return _like(text, self.value) if isinstance(self.value, str) else text
        if not text.strip():
            raise InputError("This cannot be left empty.")
        if self.kind in _TIMES:
            return self._moment(text.strip())
        if self.kind == "json":
            return _restored(_parsed(text, self.shown[0]), self.value)
        number = amount(text)
        if self.kind == "integer" or (type(self.value) is int and number == int(number)):
            return whole(number)
        return number if self.kind == "decimal" else as_float(number)

    def _moment(self, text: str) -> Any:
        try:
            moment = _TIMES[self.kind].fromisoformat(text)
        except ValueError:
            like = {"date": "2025-03-31", "time": "14:30"}.get(self.kind, "2025-03-31T14:30")
            raise InputError(f"Write it like {like}.") from None
        if getattr(self.value, "tzinfo", None) and not moment.tzinfo:
            raise InputError("Keep a time zone at the end, such as +00:00.")
        return moment if isinstance(self.value, date | time) else moment.isoformat()


def fields_of(schema: Mapping[str, Any], values: Mapping[str, Any]) -> list[Field]:
    """One for each property of an object."""
    return list(_Maker(schema.get("$defs", {})).properties("f", schema, values))


def changes(fields: Sequence[Field], posted: Posted) -> dict[str, Any]:
    """By name, the values of the fields that were not left alone. Raises Misread."""
    found: dict[str, Any] = {}
    faults: dict[str, str] = {}
    for one in fields:
        try:
            if f"{one.key}.drop" not in posted and (value := one.read(posted)) is not UNSET:
                found[one.name] = value
        except Misread as error:
            faults |= error.faults
    if faults:
        raise Misread(faults)
    return found


@dataclass(frozen=True)
class _Maker:
    definitions: Mapping[str, Any]

    def properties(self, key: str, schema: Mapping[str, Any], values: Any) -> Iterator[Field]:
        stated = schema.get("properties", {})
        held = dict(dict.items(values)) if isinstance(values, dict) else {}
        for number, name in enumerate(stated | held):
            own = stated.get(name, schema.get("additionalProperties"))
            yield self.field(f"{key}.{number}", name, own, held.get(name, UNSET))

    def field(self, key: str, name: str, schema: Any, value: Any) -> Field:
        forms = list(self._forms(schema))
        hints = [it.get("description") for it in (schema, *forms) if isinstance(it, dict)]
        takes_none = any(it.get("type") == "null" for it in forms) or value is None
        forms = [it for it in forms if it.get("type") != "null"]
        kind, form = _kind(forms, value)
        options = [one for it in forms for one in _options(it)] if all(map(_options, forms)) else []
        parts: list[Field] = []
        if options and (value is UNSET or value is None or jsonable(value) in options):
            kind, options = "choice", options + [None] * takes_none
        elif kind == "boolean":
            kind, options = "choice", [True, False]
        elif kind in ("object", "array"):
            kind, options, parts = self._collection(key, kind, form, value)
        hint = next(filter(None, hints), "")
        return Field(key, name, kind, value, hint, takes_none, options, parts)

    def _collection(
        self, key: str, kind: str, form: Mapping[str, Any], value: Any
    ) -> tuple[str, list[Any], list[Field]]:
        held = value if isinstance(value, dict | list | tuple) else ()
        is_small = len(held) <= _MOST_PARTS and key.count(".") < _DEEPEST
        if kind == "object":
            is_named = is_small and all(isinstance(it, str) for it in held)
            parts = list(self.properties(key, form, held)) if is_named else []
            return "object" if parts else "json", [], parts
        item = form.get("items")
        options = [one for it in self._forms(item) for one in it.get("enum", ())]
        if options and all(it in options for it in jsonable(held)):
            return "several", options, []
        if not is_small:
            return "json", [], []
        padded = [*held, *[UNSET] * (_SPARE_ITEMS if item else 0)]
        parts = [self.field(f"{key}.{n}", str(n + 1), item, it) for n, it in enumerate(padded)]
        if not parts:
            return "json", [], []
        fit_lines = parts[0].kind in ("string", "integer", "number", "decimal", *_TIMES) and all(
            it.kind == parts[0].kind and it.shown[0].strip() and "\n" not in it.shown[0]
            for it in parts[: len(held)]
        )
        if fit_lines and not isinstance(value, tuple):
            return "lines", [], parts[:1]
        return "array", [], parts

    def _forms(self, schema: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
        """The plain schemas of which a value must fit one."""
        if not isinstance(schema, dict) or depth > _DEEPEST:
            return
        if "$ref" in schema:
            inner = [self.definitions.get(schema["$ref"].rpartition("/")[2])]
        elif isinstance(schema.get("type"), list):
            inner = [schema | {"type": it} for it in schema["type"]]
        elif not (inner := schema.get("anyOf") or schema.get("oneOf") or []):
            yield schema
        for each in inner:
            yield from self._forms(each, depth + 1)


def _kind(forms: list[Mapping[str, Any]], value: Any) -> tuple[str, Mapping[str, Any]]:
    """What the schema says, and where that leaves a choice, what the value is now."""
    stated = {
        it["format"] if it.get("format") in ("decimal", *_TIMES) else it["type"]: it
        for it in forms
        if "type" in it
    }
    if value is UNSET or value is None:
        if stated.keys() == {"number", "string"}:  # as pydantic describes a Decimal
            return "decimal", {}
        return next(iter(stated.items())) if len(stated) == 1 else ("json", {})
    own = next((_KINDS[it] for it in type(value).__mro__ if it in _KINDS), None)
    if own is None:
        return ("string", {}) if "string" in stated and type(value) is not bytes else ("fixed", {})
    if own == "integer" and own not in stated:
        own = "decimal" if "decimal" in stated else "number"
    elif own == "string" and own not in stated:
        own = next((it for it in _TIMES if it in stated), own)
    is_one_of_several = sum(it.get("type") == own for it in forms) > 1
    return own, {} if is_one_of_several else stated.get(own, {})


def _options(form: Mapping[str, Any]) -> list[Any]:
    if "const" in form:
        return [form["const"]]
    listed = [it for it in form.get("enum", ()) if it is not None]
    return listed or ([True, False] if form.get("type") == "boolean" else [])


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _spelt(value: Any) -> str:
    if isinstance(value, float | Decimal):
        return f"{Decimal(str(value)):f}"
    return value if isinstance(value, str) else on_one_line(value)


def _like(text: str, old: str) -> str:
    """With the old text's line ends, and the hidden characters that the form had to spell out."""
    for character in {*old.replace("\r\n", "")}:
        if (spelt := visible(character)) not in old:
            text = text.replace(spelt, character)
    return text.replace("\n", "\r\n") if "\r\n" in old else text


def _parsed(text: str, old: str) -> Any:
    for number in re.findall(r"(?<![\w.])\d{1,3}\.\d{3}(?![\w.])", text):
        if number not in old:
            amount(number)
    try:
        return json.loads(text, parse_float=_exact, parse_constant=int)
    except InputError:
        raise
    except (RecursionError, ValueError) as error:
        if not (old or text.lstrip().startswith(("[", "{", '"'))):
            return text
        raise InputError(f"This is not valid JSON: {error}.") from None


def _exact(number: str) -> float | Decimal:
    with suppress(InputError):
        return float(number) if "e" in number.lower() else as_float(Decimal(number))
    return Decimal(number)


def _restored(new: Any, old: Any) -> Any:
    """JSON has no dates or exact amounts, so what is unchanged is taken from the old value."""
    if old is UNSET:
        return new
    if json.dumps(jsonable(new)) == json.dumps(jsonable(old)):
        return old
    if isinstance(new, dict) and isinstance(old, dict):
        olds = {str(key): (key, it) for key, it in dict.items(old)}
        pairs = ((olds.get(key, (key, UNSET)), it) for key, it in new.items())
        return {key: _restored(it, was) for (key, was), it in pairs}
    if isinstance(new, list) and _is_list(old):
        return [_restored(it, old[n] if n < len(old) else UNSET) for n, it in enumerate(new)]
    if isinstance(old, Decimal) and type(new) in (str, int, float):
        return amount(new) if isinstance(new, str) else Decimal(str(new))
    return new

"""Small worlds: a table of groups, a table of their items, and typed tools over both."""

import inspect
import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from typing_extensions import TypedDict

PEOPLE = ("Wren", "Tobias", "Marisol", "Idris", "Hana", "Callum", "Noor", "Piet", "Zofia", "Emeka")
GROUPS = ("Alder", "Birchwood", "Corrin", "Dunmore", "Elmstead", "Fairlie", "Garnet", "Holloway")


@dataclass(frozen=True)
class Words:
    """What one trade calls the parts of a world."""

    group: str
    item: str
    kind: str
    kinds: tuple[str, ...]
    count: str
    price: str
    day: str
    flag: str
    person: str
    detail: str
    score: str
    verb: str
    case: str


TRADES = (
    Words("depot", "parcel", "service", ("express", "economy", "freight"), "weight", "tariff",
          "arrival", "fragile", "courier", "scan", "delay", "dispatch", "claim"),
    Words("orchard", "tree", "variety", ("apple", "pear", "plum"), "height", "cost",
          "pruning_date", "netted", "picker", "survey", "damage", "spray", "job"),
    Words("marina", "boat", "hull", ("wood", "steel", "fibreglass"), "length", "rate",
          "departure", "insured", "skipper", "inspection", "wear", "launch", "repair"),
    Words("school", "course", "level", ("beginner", "middle", "advanced"), "seats", "fee",
          "start_date", "online", "tutor", "review", "rating", "publish", "request"),
    Words("studio", "booking", "status", ("pending", "confirmed", "waitlisted"), "hours", "price",
          "date", "prepaid", "client", "history", "absences", "archive", "ticket"),
)  # fmt: skip


@dataclass(frozen=True)
class Layout:
    """What stays the same in all the worlds of one task."""

    words: Words
    listing: str  # the items are listed by their group's "name", by its "id", or "all" at once
    typed: bool  # rows are annotated field by field
    refuses_by_raising: bool
    receipts: bool  # a write replies with a record rather than a sentence


class Refused(Exception):
    pass


class World:
    def __init__(self, layout, rng):
        self.layout, self.changes, self._cases = layout, Counter(), set()
        w = layout.words
        self.today = date(2025, 1, 1) + timedelta(rng.randrange(600))
        numbers = iter(rng.sample(range(1000, 10000), 100))
        self.groups = [
            {
                f"{w.group}_id": f"{w.group[0].upper()}-{next(numbers)}",
                "name": name,
                "allowance": rng.randint(5, 30),
            }
            for name in GROUPS[: 3 if layout.listing == "all" else None]
        ]
        self.items = [
            {
                f"{w.item}_id": f"{w.item[:2].upper()}{next(numbers)}",
                w.group: group["name"],
                w.kind: rng.choice(w.kinds),
                w.count: rng.randint(1, 30),
                w.price: rng.randint(200, 9000) / 100,
                w.day: str(self.today + timedelta(rng.randint(-20, 20))),
                w.flag: rng.random() < 0.5,
                w.person: rng.choice(PEOPLE),
            }
            for group in self.groups
            for _ in range(rng.randint(2, 7))
        ]
        rng.shuffle(self.items)
        self._scores = {row[f"{w.item}_id"]: rng.randint(1, 30) for row in self.items}
        self._emails = {name: f"staff{next(numbers)}@example.com" for name in PEOPLE}
        self.tools = {tool.__name__: tool for tool in (*self._reads(), *self._writes())}

    def _reads(self):
        w, listing = self.layout.words, self.layout.listing
        fields = {name: type(value) for name, value in self.items[0].items()}
        row = TypedDict(w.item.title(), fields) if self.layout.typed else dict[str, Any]
        by = {"name": {w.group: str}, "id": {f"{w.group}_id": str}, "all": {}}[listing]

        def items(*group):
            key = "name" if listing == "name" else f"{w.group}_id"
            names = [one["name"] for one in self.groups if group in ((), (one[key],))]
            return [dict(one) for one in self.items if one[w.group] in names]

        yield self._tool(
            "read", f"list_{w.item}s", by, list[row], items,
            f"List {w.item}s. Each has: {', '.join(fields)}. Dates are YYYY-MM-DD.",
        )  # fmt: skip
        yield self._tool(
            "read", f"find_{w.group}", {"name": str}, dict[str, Any],
            lambda name: dict(_one(self.groups, "name", name)),
            f"The {w.group} of this name: {w.group}_id, name, allowance.",
        )  # fmt: skip
        yield self._tool(
            "read", f"get_{w.detail}", {f"{w.item}_id": str}, dict[str, int],
            lambda item: {w.score: self._scores[self._item(item)[f"{w.item}_id"]], "revision": 1},
            f"A {w.item}'s {w.detail}, which holds its {w.score}.",
        )  # fmt: skip
        yield self._tool(
            "read", "find_email", {"name": str}, str,
            lambda name: self._emails.get(name, "Not found."), "A person's email address.",
        )  # fmt: skip
        yield self._tool("read", "list_staff", {}, list[str], lambda: [*PEOPLE], "Who works here.")

    def _writes(self):
        w = self.layout.words
        item = {f"{w.item}_id": str}

        def setter(field):
            return lambda key, value: self._item(key).update({field: value}) or "Updated"

        def send(to, text):
            _refuse_unless(to in self._emails.values(), "Unknown address.")
            return "Sent"

        def open_case(title):
            self._cases.add(case := f"K{10000 + zlib.crc32(title.encode()) % 90000}")
            return case

        def attach(case, key):
            _refuse_unless(case in self._cases, f"Unknown {w.case}.")
            return self._item(key) and "Attached"

        for name, parameters, function, doc in (
            (f"{w.verb}_{w.item}", item, lambda key: self._item(key) and "Done",
             f"{w.verb.title()} a {w.item}."),
            (f"flag_{w.item}", item | {"reason": str}, lambda key, _: self._item(key) and "Flagged",
             f"Flag a {w.item}."),
            (f"set_{w.count}", item | {w.count: int}, setter(w.count),
             f"Change a {w.item}'s {w.count}."),
            (f"move_{w.day}", item | {w.day: str}, setter(w.day),
             f"Change a {w.item}'s {w.day}, as YYYY-MM-DD."),
            (f"bill_{w.item}", item | {"amount": float},
             lambda key, _: self._item(key) and "Billed", f"Bill an amount for a {w.item}."),
            ("send_message", {"to": str, "text": str}, send, "Send a text to an email address."),
            (f"attach_{w.item}", {f"{w.case}_id": str} | item, attach,
             f"Attach a {w.item} to a {w.case}."),
        ):  # fmt: skip
            returns = dict[str, Any] if self.layout.receipts else str
            yield self._tool("write", name, parameters, returns, self._worded(function), doc)
        doc = f"Open a {w.case} and return its id."
        yield self._tool("write", f"open_{w.case}", {"title": str}, str, open_case, doc)

    def _worded(self, function):
        def reply(*values):
            word = function(*values)
            return {"ok": True, "status": word.lower()} if self.layout.receipts else f"{word}."

        return reply

    def _item(self, key):
        return _one(self.items, f"{self.layout.words.item}_id", key)

    def _tool(self, effect, name, parameters, returns, function, doc):
        def tool(*args, **kwargs):
            values = tool.__signature__.bind(*args, **kwargs).args
            try:
                result = function(*values)
            except Refused as refusal:
                if effect == "read" or self.layout.refuses_by_raising:
                    raise
                return {"ok": False, "error": str(refusal)} if returns is not str else str(refusal)
            if effect == "write":
                self.changes[name, *map(comparable, values)] += 1
            return result

        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        listed = [inspect.Parameter(one, kind, annotation=of) for one, of in parameters.items()]
        tool.__signature__ = inspect.Signature(listed, return_annotation=returns)
        tool.__name__, tool.__doc__, tool.effect = name, doc, effect
        return tool


def comparable(value):
    """A value without float noise, and hashable."""
    if isinstance(value, list | tuple):
        return tuple(map(comparable, value))
    if isinstance(value, dict):
        return frozenset((key, comparable(part)) for key, part in value.items())
    return round(value, 6) if isinstance(value, float) else value


def _one(rows, key, value):
    found = [row for row in rows if row[key] == value]
    _refuse_unless(found, f"Unknown {key}.")
    return found[0]


def _refuse_unless(condition, message):
    if not condition:
        raise Refused(message)

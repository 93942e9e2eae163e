"""Unusual inputs, tools and agent code, each of which must give a graph that passes every check."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

import pytest
from pydantic import BaseModel
from tests.compiler.emitting import CHECKS, assert_passes, emitted, recorded

import freeze
from freeze.journal.store import Store
from freeze.values import plain


@dataclass
class Part:
    code: str
    price: Decimal
    due: date


class Order(BaseModel):
    order_id: str
    placed: date
    total: Decimal
    parts: list[Part]
    note: str | None = None


def get_order(order_id: str) -> Order:
    """The order with this id."""
    n = int(order_id[2:])
    parts = [
        Part(f"P-{n}{k}", Decimal(f"{(n * 7 + k * 5) % 11}.25"), date(2031, 1 + k, n))
        for k in range(n % 3 + 2)
    ]
    total, note = sum(part.price for part in parts), "rush" if n % 2 else None
    return Order(order_id=order_id, placed=date(2030, 3, n), total=total, parts=parts, note=note)


def list_bins(order_id: str) -> list[dict[str, Any]]:
    """The bins that hold an order."""
    n = int(order_id[2:])
    return [
        {
            "bin": f"B-{n}{k}",
            "count": (n + k * 3) % 7 + 1,
            "weight": n + k / 2,
            "label": None if k == 1 else f"shelf {n + k}",
            "tags": ["dry", "cold"][: k + 1],
        }
        for k in range(n % 2 + 2)
    ]


def get_courier(order_id: str) -> str:
    """The courier of an order. Fails if it has none."""
    if int(order_id[2:]) % 2:
        raise LookupError("no courier")
    return f"courier{order_id[2:]}@example.test"


def pack(codes: list[str], details: dict[str, Any]) -> None:
    """Pack some parts."""


def bill(order_id: str, amount: Decimal, due: date) -> Part:
    """Bill an order."""
    return Part(f"I-{order_id[2:]}", amount, due)


def note(order_id: str, text: str) -> None:
    """Add a note to an order."""


READS = [freeze.tool(one, effect="read") for one in (get_order, list_bins, get_courier)]
TOOLS = [*READS, pack, bill, note]
ODD_NAMES = (
    "json",
    "copy",
    "schema",
    "_x",
    "model_config",
    "model_dump",
    "output",
    "self",
    "cls",
    "config",
    "x",
)

WHOLE = {
    "odd_names": f"""
note(order_id, f"{" ".join(f"{{{name}}}" for name in ODD_NAMES)}")
final_answer(len(list_bins(order_id)))""",
    "containers": """
order = get_order(order_id)
pack([part.code for part in order.parts], {"order": order_id, "total": order.total, "rush": True})
final_answer(None)""",
    "records": """
order = get_order(order_id)
invoice = bill(order_id, sum(p.price for p in order.parts) * 2, max(p.due for p in order.parts))
note(order_id, f"{invoice.code} of {order.placed:%d %B} is for {invoice.price}")
final_answer({"amount": invoice.price, "due": invoice.due})""",
    "raising": """
try:
    courier = get_courier(order_id)
except Exception:
    courier = "post room"
note(order_id, f"Hand to {courier}")
final_answer(courier)""",
}

# Each sets `result` from `bins`, and is kept as it was written.
LOOSE = {
    "rebound": """
result = 0
for b in bins:
    result += b["count"]
result = str(result) + " pieces"
result = result.split()
result = len(result)""",
    "none_first": """
best = None
for b in bins:
    if not best or b["weight"] > best["weight"]:
        best = b
result = best["bin"].lower()""",
    "mixed_dict": """
summary = {"order": order_id, "count": 0, "bins": []}
for b in bins:
    summary["count"] += b["count"]
    summary["bins"].append(b["bin"])
summary["mean"] = summary["count"] / len(bins)
result = summary""",
    "mixed_rows": """
pairs = [[b["bin"], b["count"]] for b in bins]
pairs.sort(key=lambda p: -p[1])
triples = [(p[0], p[1] * 2, None) for p in pairs]
result = triples[0][0] + str(triples[-1][1] + 1)""",
    "optional_get": """
counts = {b["bin"]: b["count"] for b in bins}
top = counts.get(bins[0]["bin"]) + 1
result = [top, bins[0].get("label").upper(), counts.get("none", "n/a")]""",
    "next_none": """
hit = next((b for b in bins if b["count"] > 0), None)
heavy = max(bins, key=lambda b: b["weight"], default=None)
result = hit["bin"] + heavy["bin"]""",
    "row_changed": """
for b in bins:
    b["mass"] = b["weight"] * b["count"]
    b["count"] = str(b["count"])
result = sorted(bins, key=lambda b: b["mass"])[0]["count"]""",
    "reused_loop_name": """
result = []
for x in bins:
    result.append(x["count"])
for x in bins[0]["tags"]:
    result.append(x)
for x in range(2):
    result += [x / 2]""",
    "text_or_number": """
size = bins[0]["count"] if len(bins) > 2 else "few"
if isinstance(size, int):
    size = size * 2
else:
    size = size.upper()
result = f"{size}" + "!" * (len(bins) > 2)""",
    "decimal_sum": """
order = get_order(order_id)
total = 0
for part in order.parts:
    total += part.price
low = min(total, 5)
result = round(float(total) * 1.2, 2) + float(low) + len(order.note or "")""",
    "optional_field": """
order = get_order(order_id)
words = order.note.split() if order.note else []
labels = [b["label"] for b in bins if b["label"]]
result = ", ".join(labels + words) + str(sorted(b["label"] or "" for b in bins))""",
    "grouping": """
groups = {}
for b in bins:
    for tag in b["tags"]:
        groups.setdefault(tag, []).append(b["bin"])
totals = {}
for b in bins:
    totals[b["bin"]] = totals.get(b["bin"], 0) + b["weight"]
result = [sorted(groups.items()), max(totals, key=totals.get)]""",
    "tuples": """
best = (0, None)
for b in bins:
    if b["weight"] > best[0]:
        best = (b["weight"], b["bin"])
seen = ()
for b in bins:
    seen += (b["bin"],)
weight, name = best
result = name.lower() + str(weight) + seen[0]""",
    "dates": """
from datetime import datetime, timedelta
day = "2031-02-0" + order_id[-1]
day = datetime.strptime(day, "%Y-%m-%d")
day = day.date() + timedelta(days=bins[0]["count"])
result = (day - get_order(order_id).placed).days""",
    "unlike_compared": """
count = len(bins)
flag = False
if count == "3" or order_id == 7 or order_id in [1, 2]:
    flag = "odd"
result = flag or count""",
    "patterns": """
import re
found = re.search(r"(\\d+)", bins[0]["bin"])
number = found and int(found.group(1))
other = re.match(r"B-(\\d)", bins[1]["bin"])
if other:
    other = other.group(1)
result = str(number + 1) + other""",
    "int_then_float": """
steps = [0] * len(bins)
for i, b in enumerate(bins):
    steps[i] = b["weight"] / 2
limit = float("inf")
limit = min(limit, bins[0]["count"])
half = len(bins)
half /= 2
result = steps[int(half)] + limit + sum([b["count"] for b in bins][: bins[0]["count"]])""",
    "weighed_counter": """
from collections import Counter
weights = Counter()
for b in bins:
    weights[b["tags"][-1]] += b["weight"]
result = weights.most_common(1)[0][0]""",
    "merged": """
first = dict(bins[0], extra=1)
second = dict(bins[1], extra="two")
both = bins + [first, second]
result = [one.get("extra") for one in both] + list(bins[0].keys())""",
}


# What a cut, or a move to the module's top, could change the meaning of.
DELICATE = {
    "helpers": """
RATE, LABELS = 3, {"dry": "D"}
SEEN = []
calls = 0
def weight(row):
    return row["weight"] * RATE + len(order_id)
def tell(text, seen=[]):
    seen.append(text)
    note(order_id, f"{text} {len(seen)}")
def count():
    global calls
    calls += 1
    return len(list_bins(order_id)) + calls
def depth(n):
    return 0 if n < 1 else len(get_order(order_id).parts) + depth(n - 1)
def scaled(state):
    return state * factor
factor = 2
note(order_id, str(scaled(state=depth(2))))
factor = 5
SEEN.append(order_id)
tell(max(list_bins(order_id), key=weight)["bin"])
tell(str([count(), count(), scaled(1)]))
final_answer([calls, SEEN, LABELS])""",
    "answers_and_errors": """
def settle(number):
    if number > 7:
        final_answer("settled early")
def courier():
    try:
        return get_courier(order_id)
    except LookupError as error:
        note(order_id, str(error))
        raise RuntimeError("nobody")
try:
    settle(int(order_id[2:]))
    who = courier()
except RuntimeError as error:
    who = f"{error}!"
except Exception:
    who = "swallowed"
note(order_id, who)
for row in list_bins(order_id):
    if row["count"] == 7: final_answer(row["bin"])
note(order_id, "none has 7"); len(who) > 9 and final_answer("long")
final_answer(who)""",
    "aliases": """
bins = list_bins(order_id)
first, tags = bins[0], ["new"]
same = tags
note(order_id, "one")
first["count"] += 10
same.append("more")
grid = [[0]] * 2
note(order_id, "two")
grid[0].append(1)
steps = ["a"]
note(order_id, "three")
steps.append("b")
if len(bins) > 2:
    extra = "many"
note(order_id, "four")
final_answer([bins[0]["count"], tags, grid, steps, extra if len(bins) > 2 else None])""",
    "main_module": """
def main():
    note(order_id, __name__)
    final_answer(len(list_bins(order_id)))
if __name__ == "__main__":
    note(order_id, "starting")
    main()
else:
    note(order_id, "imported")""",
    "identity": """
parts = get_order(order_id).parts
dearest = max(parts, key=lambda part: part.price)
note(order_id, dearest.code)
final_answer([part.code for part in parts if part is not dearest])""",
    "reflection": """
from operator import attrgetter
order = get_order(order_id)
dearest = max(order.parts, key=attrgetter("price"))
note(order_id, getattr(order, "note", "") or getattr(dearest, "code"))
final_answer([hasattr(order, name) for name in ("total", "tax")])""",
    "names_and_strings": """
state = get_order(order_id)
tools = [part.code for part in state.parts]
output = f"{', '.join(f'{part.code}' for part in state.parts)} {state.total=} {order_id = }"
print(output)
if state.note is None:
    pack(tools, {})
elif get_order(order_id).parts[0].price > 100:
    note(order_id, f'{state.parts[0].due}')
else:
    state.note += '''
  and'''
    note(order_id, state.note)
decisions, date = len(tools), []
note(order_id, output)
date.append(state.placed)
final_answer((decisions, date, [state for state in tools]))""",
    "classes": """
from contextlib import suppress
from dataclasses import dataclass
@dataclass
class Pile:
    state: str
    count: int = 0
    def add(self, row):
        self.count += row["count"]
        return self
class Tally:
    made = 0
    def __init__(self):
        Tally.made += len(list_bins(order_id))
pile = Pile(state="open")
note(order_id, pile.state)
for row in list_bins(order_id):
    pile.add(row)
Tally()
courier = None
with suppress(LookupError):
    courier = get_courier(order_id)
match courier:
    case None:
        note(order_id, "no courier")
    case name:
        note(order_id, name)
final_answer([pile.count, Tally.made])""",
}
PIECES = [f"bins = list_bins(order_id){it}\nnote(order_id, str(result))\n" for it in LOOSE.values()]
DRAFTS = (
    WHOLE
    | DELICATE
    | {f"loose_{n}": f"{''.join(PIECES[n::4])}final_answer(result)" for n in range(4)}
)


def record(name, number):
    odd = {one: f"{one[-1]}{number * 37 + k}z" for k, one in enumerate(ODD_NAMES)}
    inputs = {"order_id": f"O-{number}"} | (odd if name == "odd_names" else {})
    imports = ["contextlib"] * (name == "classes")
    return recorded(TOOLS, "Handle order {order_id}.", inputs, DRAFTS[name], imports=imports)


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    root = tmp_path_factory.mktemp("graphs")
    for name, source in DRAFTS.items():
        emitted([record(name, number) for number in (1, 2)], source, root / name)
    return root


@pytest.mark.parametrize("check", CHECKS)
def test_generated_code_passes(graphs, check, mypy_cache, monkeypatch):
    monkeypatch.setenv("MYPY_CACHE_DIR", str(mypy_cache))
    assert_passes(check, graphs)


@pytest.mark.parametrize("name", DRAFTS)
def test_a_graph_does_what_the_agent_would(graphs, name, tmp_path):
    graph = freeze.load(graphs / name, tools=TOOLS, store=tmp_path / "runs.db")
    for trace in (record(name, number) for number in (7, 8)):
        run = graph.run(trace.inputs)
        assert (run.status, run.output) == ("done", trace.output), run.reason
        calls = [(one.tool, plain(one.arguments)) for one in trace.steps[0].calls]
        made = Store(tmp_path / "runs.db").calls.entries(run.id)
        assert [(one.tool, plain(one.arguments)) for one in made] == calls

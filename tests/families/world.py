"""What a family's world is made of: tools over seeded data, and a record of what they changed."""

import functools
import inspect
import json
import zlib
from collections import Counter
from decimal import Decimal
from random import Random

PEOPLE = (
    "Wren Oakes", "Tobias Lindqvist", "Marisol Vega", "Idris Bello", "Hana Dvorak",
    "Callum Reid", "Noor Haddad", "Piet Jansen", "Zofia Kral", "Emeka Obi",
    "Greta Holm", "Bao Tran",
)  # fmt: skip


class Refusal(Exception):
    """Raised by a write that changes nothing. Its caller gets the message as a plain string."""


def read(method):
    method.effect = "read"
    return method


def move(method):
    """A write that is not judged, such as walking about."""
    method.effect = "write"
    return method


def write(method=None, *, own_words=None):
    """A judged write. The parameter named by `own_words` may hold any text but a blank one."""
    if method is None:
        return functools.partial(write, own_words=own_words)

    @functools.wraps(method)
    def judged(world, *args, **kwargs):
        call = inspect.signature(method).bind(world, *args, **kwargs)
        call.apply_defaults()
        try:
            result = method(*call.args, **call.kwargs)
        except Refusal as refusal:
            return str(refusal)
        arguments = {name: value for name, value in call.arguments.items() if name != "self"}
        if own_words:
            arguments[own_words] = bool(arguments[own_words].strip())
        world.changed(method.__name__, **arguments)
        return result

    return move(judged)


class World:
    """One fresh world. Its data is the same for all inputs, except that it changes with the day."""

    places = ()  # what a model may list when asked where to search

    def __init__(self, inputs):
        self.inputs = inputs
        self.today = inputs.get("today")
        self.changes = Counter()
        self.judgements = {}
        self.fill(Random(f"{type(self).__name__} {self.today}"))

    def fill(self, rng):
        """Make the data."""
        raise NotImplementedError

    def tools(self):
        members = vars(type(self)).items()
        return [getattr(self, name) for name, member in members if hasattr(member, "effect")]

    def changed(self, what, /, **details):
        self.changes[f"{what} {canonical(details)}"] += 1

    def judge(self, text, **answers):
        """Declare, in a reference solution, what a model may be asked about this text."""
        self.judgements[text] = answers


def canonical(value):
    """Text that is equal for equal values, with numbers to two decimals and tuples as lists."""

    def plain(item):
        if isinstance(item, dict):
            return {str(key): plain(part) for key, part in item.items()}
        if isinstance(item, list | tuple):
            return [plain(part) for part in item]
        return round(float(item), 2) or 0.0 if type(item) in (int, float, Decimal) else item

    return json.dumps(plain(value), sort_keys=True, default=repr)


def ids(rng, prefix):
    """Distinct ids in no order."""
    return (f"{prefix}{number}" for number in rng.sample(range(1000, 10000), 600))


def new_id(prefix, *parts):
    """The id that a write hands out, whatever the order of the writes."""
    return f"{prefix}{10000 + zlib.crc32(canonical(parts).encode()) % 90000}"


def where(rows, **wanted):
    """Copies of the rows that have these values, in any letter case. None matches all."""
    given = {key: str(value).lower() for key, value in wanted.items() if value is not None}
    return [dict(r) for r in rows if all(str(r[k]).lower() == v for k, v in given.items())]


def one(rows, **wanted):
    """The row itself that has exactly these values, or a refusal."""
    for row in rows:
        if all(row[key] == value for key, value in wanted.items()):
            return row
    raise Refusal(f"Unknown {' and '.join(wanted)}.")

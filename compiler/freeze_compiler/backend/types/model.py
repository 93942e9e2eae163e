"""Types, as far as annotations need them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from freeze.values import Frame, Series
from freeze_compiler.judge.sandbox import Opaque


@dataclass(frozen=True)
class Type:
    name: str
    arguments: tuple["Type", ...] = ()

    @property
    def members(self) -> tuple["Type", ...]:
        return self.arguments if self.name == "union" else (self,)

    def walk(self) -> Iterator["Type"]:
        """This type and those in it, innermost first."""
        for argument in self.arguments:
            yield from argument.walk()
        yield self


@dataclass(frozen=True)
class Options(Type):
    """A `Literal`."""

    values: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Row(Type):
    """A `TypedDict`, whose arguments are the types of its keys. `label` says where it is from."""

    keys: tuple[str, ...] = ()
    optional: frozenset[str] = frozenset()
    label: str = field(default="", compare=False)


ANY, NONE, BOOL, INT, FLOAT, STR = map(Type, ("Any", "None", "bool", "int", "float", "str"))
DECIMAL, DATE, DATETIME = map(Type, ("Decimal", "date", "datetime"))
TIME, TIMEDELTA, FRAME, SERIES = map(Type, ("time", "timedelta", "Frame", "Series"))
NOTHING = Type("Never")  # what an empty container holds, until something is put in

_SCALARS = (BOOL, INT, FLOAT, STR, Type("bytes"), DECIMAL, DATE, DATETIME, TIME, TIMEDELTA)
_LONGEST_TUPLE = 6
Known = Mapping[Any, Type]  # a row's type by the set of all its keys; a choice's by each option


def of(name: str, *arguments: Type) -> Type:
    return Type(name, arguments)


def options(values: Iterable[Any]) -> Type:
    values = tuple(dict.fromkeys(values))
    named = tuple(value for value in values if value is not None)
    if not named or not all(isinstance(value, str | int) for value in named):
        return type_of_all(values, {})
    literal = Options("Literal", values=named)
    return literal if named == values else join(literal, NONE)


def join(*kinds: Type) -> Type:
    """A type that holds all of these."""
    members: list[Type] = []
    for new in (member for kind in kinds for member in kind.members if member != NOTHING):
        place = next((n for n, old in enumerate(members) if _merge(old, new)), None)
        if place is None:
            members.append(new)
        else:
            members[place] = _merge(members[place], new) or ANY
    members.sort(key=lambda member: member == NONE)
    if ANY in members or len(members) < 2:
        return ANY if ANY in members else members[0] if members else NOTHING
    return Type("union", tuple(members))


def common(*kinds: Type) -> Type:
    """The one type of a container's items. A mixture is `Any`: code could do nothing with it."""
    joined = join(*kinds)
    return ANY if joined.name == "union" else joined


def _merge(one: Type, other: Type) -> Type | None:
    if one == other:
        return one
    if isinstance(one, Options) and isinstance(other, Options):
        return options((*one.values, *other.values))
    one, other = (
        type_of_all(it.values, {}) if isinstance(it, Options) else it for it in (one, other)
    )
    if {one, other} == {INT, FLOAT}:
        return FLOAT
    if {one.name, other.name} in ({"row"}, {"row", "dict"}):
        return of("Mapping", STR, ANY)
    if one.name != other.name:
        return None
    if len(one.arguments) != len(other.arguments):
        return of(one.name, ANY, Type("..."))
    return of(one.name, *map(common, one.arguments, other.arguments))


def type_of(value: Any, known: Known) -> Type:
    """That of a value that was seen."""
    data = value.data if isinstance(value, Opaque) else value
    if isinstance(data, Frame | Series):
        return FRAME if isinstance(data, Frame) else SERIES
    match value:
        case None:
            return NONE
        case str() if value in known:
            return known[value]
        case Opaque("collections.defaultdict", dict()):
            return of("defaultdict", *type_of(dict(data), {}).arguments)
        case dict() if frozenset(value) in known:
            return known[frozenset(value)]
        case dict() if type(value).__name__ == "Counter":
            return of("Counter", type_of_all(value, known))
        case dict():
            return of("dict", type_of_all(value, known), type_of_all(dict.values(value), known))
        case tuple() if 0 < len(value) <= _LONGEST_TUPLE:
            return of("tuple", *(type_of(one, known) for one in value))
        case tuple():
            return of("tuple", type_of_all(value, known), Type("..."))
        case list() | set() | frozenset():
            return of(type(value).__name__, type_of_all(value, known))
    return kind if (kind := Type(type(value).__name__)) in _SCALARS else ANY


def type_of_all(values: Iterable[Any], known: Known) -> Type:
    return common(*dict.fromkeys(type_of(value, known) for value in values))

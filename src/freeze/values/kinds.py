"""The kinds of value that the codec's parts all know."""

from typing import Any

ATOMS = frozenset({str, int, float, bool, type(None)})  # tried first, for speed


class Record(dict[str, Any]):
    """The data of a pydantic model or a dataclass, read as `row.name` or as `row["name"]`.

    A field wins over a dict method of the same name, so that `order.items` is the order's items.
    Code that walks any record therefore calls `dict.items(record)`.
    """

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name in self and not name.startswith("__"):
            return self[name]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this record has no field {name!r}; it has {', '.join(self)}")

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (list(dict.items(self)),)


def looks_tagged(mapping: dict[str, Any]) -> bool:
    return len(mapping) == 1 and next(iter(mapping)).startswith("$")

"""Rows from the cells of a table, whether it is a workbook's or a text file's."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from freeze.errors import InputError
from freeze.inputs.rows import Row, bare, named

LINES_ABOVE_HEADER = 20
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt(summe)?|totaal|totale|suma|итого|合計|合计):?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(
    r"(sub-?total|grand total|sous-total|zwischensumme|小計|小计):?", re.IGNORECASE
)


def table_rows(
    records: Iterable[tuple[str, list[Any]]], names: Collection[str], delimiter: str | None = None
) -> Iterator[Row]:
    """`records` has the place and the cells of each line from the header on. "" is no value."""
    header: list[Any] = []
    row, label = None, ""
    for where, cells in records:
        filled = [cell for cell in cells if cell != ""]
        if not filled or cells == header:
            continue
        if not header:
            header = cells
            continue
        cells += [""] * (len(header) - len(cells))
        if delimiter and any(cells[len(header) - (not header[-1]) :]):
            raise InputError(
                f"{where} has more cells than the header. Put quotes around any value that holds "
                f"{delimiter!r}."
            )
        label = str(filled[0]) if row else ""
        if _SUBTOTAL.fullmatch(label):
            raise InputError(
                f"{where} begins with {label!r}, and may be the sum of the rows above. Remove it; "
                "if it is a run, give the rows as JSON."
            )
        pairs = zip(map(str, header), (None if it == "" else it for it in cells), strict=False)
        values = named(where, [(name, cell) for name, cell in pairs if name], names)
        if row:  # one behind, so that a last row is known as that before its cells are read
            yield row
        row = Row(where, values, from_spreadsheet=True)
    if row and _TOTAL.fullmatch(label):
        raise InputError(
            f"{row.where} begins with {label!r}, and may be the sum of the rows above. Remove it; "
            "if it is a run, move it up."
        )
    if row:
        yield row


def names_among(cells: Iterable[Any], names: Collection[str]) -> int:
    """How many of `names` a line has. The header is the first line that has the most."""
    return len(set(map(bare, names)) & {bare(str(cell)[:200]) for cell in cells})

"""Carries a trusted version's script over a tool's renaming of fields.

Five new runs may not show all that the script knew, nor may the task name the new field.
"""

import re
from itertools import islice, permutations

from freeze.learning.familiar import Familiar, Sights

_KEY = re.compile(r"""(?:(?<=[\w\])]\[)|(?<=\.get\())(['"])([^'"\n]+)\1(?=[\]),])""")
_MOST_GUESSES = 6


def respelled(script: str, before: Familiar, now: Sights) -> list[str]:
    """Each way to put the fields that have come for those that are gone. The runs then tell."""
    fields = (name.rpartition(".") for name in now if not before.has_met(name))
    come = sorted((record, key) for record, _, key in fields if record)
    gone = {
        key: {record for record, _ in come if _is_gone(f"{record}.{key}", before, now)}
        for _, key in _KEY.findall(script)
    }
    gone = {key: records for key, records in gone.items() if records}
    heirs = [it for it in come if any(it[0] in records for records in gone.values())]
    guesses = (
        {old: new for old, (_, new) in zip(gone, chosen, strict=True)}
        for chosen in islice(permutations(heirs, len(gone)), _MOST_GUESSES)
    )
    return [_with(script, names) for names in guesses if names]


def _is_gone(name: str, before: Familiar, now: Sights) -> bool:
    return before.has_met(name) and name not in now


def _with(script: str, names: dict[str, str]) -> str:
    return _KEY.sub(lambda key: repr(names[key[2]]) if key[2] in names else key[0], script)

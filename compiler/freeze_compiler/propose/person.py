"""The drafts that a person hands in."""

from collections.abc import Collection, Iterable, Mapping

from freeze.errors import CompileError
from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.pandas_queries import with_variables_passed


def drafts(given: Iterable[str] | Mapping[str, str], imports: Collection[str]) -> list[Draft]:
    if not isinstance(given, Mapping):
        sources = [given] if isinstance(given, str) else given
        given = {f"draft {number}": one for number, one in enumerate(sources, 1)}
    for name, source in given.items():
        if not isinstance(source, str):
            raise CompileError(f"The {name} is {source!r:.80}. Give a draft's source as text.")
    return [
        Draft(with_variables_passed(it.removeprefix("\ufeff"), imports), "person", name)
        for name, it in given.items()
    ]

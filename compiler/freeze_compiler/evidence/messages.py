"""A message may be worded in any way, but must not tell one user another's facts."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from freeze.tools import ASK_USER
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.values import atoms


class Messages:
    def __init__(self, evidence: Evidence) -> None:
        runs = [(_words(_said(run)), _words(_facts(run))) for run in evidence.runs]
        spoken = {word for said, _ in runs for word in said} - _words([evidence.brief])
        # Numbers, and the words that were said only by runs that had them in their data.
        self._facts = {
            word
            for word in spoken
            if re.search(r"\d", word) or all(word in facts for said, facts in runs if word in said)
        }

    def misplaced(self, message: Any, run: Run, source: str) -> list[str]:
        """The facts of other runs that are typed into the `source`, and so into this message."""
        typed = _words([message]) & _typed(source) & self._facts
        return sorted(typed and typed - _words([*_said(run), *_facts(run)]))


def _said(run: Run) -> list[Any]:
    return [call.arguments.get("message") for call in run.events if call.tool == ASK_USER]


def _facts(run: Run) -> Iterator[Any]:
    """Free text is left out, since it has the words that any message may have."""
    calls = ([it.arguments, it.result] for it in run.events if it.tool != ASK_USER)
    return (it for it in atoms([run.inputs, *calls]) if not has_prose(it))


def _words(texts: Iterable[Any]) -> set[str]:
    return {it for text in texts for it in re.findall(r"\w+(?:[-.,@]\w+)*", str(text).casefold())}


@lru_cache(maxsize=64)
def _typed(source: str) -> set[str]:
    with suppress(SyntaxError):
        nodes = ast.walk(ast.parse(source))
        return _words(it.value for it in nodes if isinstance(it, ast.Constant))
    return set()

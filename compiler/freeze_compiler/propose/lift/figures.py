"""The numbers and flags that an agent printed, and then used only to choose what to type next."""

import keyword
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import libcst as cst

from freeze_compiler.drafts.changes import Insert
from freeze_compiler.drafts.identifiers import first_free
from freeze_compiler.drafts.script import Place, Script
from freeze_compiler.drafts.syntax import find, lone
from freeze_compiler.propose.lift.joining import Joined, Pause
from freeze_compiler.propose.lift.slicing import KEEP
from freeze_compiler.propose.lift.trials import Trial

_FIGURE = bool | int | float | Decimal
_AS_IT_IS = re.compile(r"""(?s)f?['"].*|(len\()?[\w.\[\]'":]+\)?""")  # a text, a part or a length


def worked_out(whole: Joined) -> set[str]:
    """The expressions and variables that the agent looked at, and that no tool gave as they are."""
    script, looks = whole.script, [it for pause in whole.pauses for it in pause.printed]
    own = (it for it in script.module.body if getattr(lone(it), "value", 0) not in script.calls)
    made = script.flow.of(*own).binds
    used = {it for text in looks for it in _uses(script, text)}
    return (used & made) | {text for text in looks if not _AS_IT_IS.fullmatch(text)}


def with_figures(
    trial: Trial, pauses: Sequence[Pause], at_hand: Mapping[Place, Mapping[str, Any]]
) -> str:
    """The source with those figures still worked out, or "" if it has them all."""
    script, changes = trial.script, dict[cst.CSTNode, Insert]()
    taken = {*script.inputs, *script.tools, *(it.value for it in find(script.module, cst.Name))}
    for pause in pauses:
        for name, text in _figures(script, pause, at_hand.get(pause.place, {}), taken):
            changes[cst.Pass()] = Insert(pause.place.statement, f"{name} = {text}\n{KEEP}({name})")
    source = trial.source_with(changes) if changes else trial.source
    return source * (source != trial.source)


def _figures(
    script: Script, pause: Pause, values: Mapping[str, Any], taken: set[str]
) -> Iterator[tuple[str, str]]:
    """Each by a name, with its code. Of `round(total, 2)`, it is `total`."""
    for text in dict.fromkeys(pause.printed):
        uses = _uses(script, text)
        if names := sorted(it for it in uses if isinstance(values.get(it), _FIGURE)):
            yield from zip(names, names, strict=True)
        elif uses and isinstance(values.get(text), _FIGURE):
            words = [it for it in re.findall(r"[^\W\d_]+", text) if not keyword.iskeyword(it)]
            taken.add(name := first_free(["_".join(words[-2:]).lower()], taken))
            yield name, text


def _uses(script: Script, text: str) -> set[str]:
    return script.flow.of(cst.parse_expression(f"({text})")).uses - script.inputs

"""A node's code and the agent's, with the lines that matter marked."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from freeze.web.listings import Row, rows
from freeze_review.diff import Edit
from freeze_review.reading.runs import RecordedRun
from freeze_review.workflow import Definition, Node, ToolCall

_WHOLE, _AROUND = 30, 6  # lines: a longer step is cut down to those around the marked ones
_MOST_STEPS = 12


def of_definition(node: Node, definition: Definition, edits: Iterable[Edit] = ()) -> list[Row]:
    """With its reads, writes, guards and decisions marked, and each edit below its original."""
    marks: dict[int, str] = {}
    for act in node.acts:
        if definition.holds(act.line) and marks.get(act.line.number) != "write":
            kind = act.kind if isinstance(act, ToolCall) else type(act).__name__.lower()
            marks[act.line.number] = kind
    ends = _ends(definition) if marks else {}
    for first, kind in list(marks.items()):
        for number in range(first + 1, ends.get(first, first) + 1):
            marks.setdefault(number, f"{kind} continued")
    own = [it for it in edits if (it.file, it.within) == (definition.line.file, definition.name)]
    marks |= {number: "edited" for one in own for number, _ in one.new}
    found = rows(definition.text, definition.first_line, marks)
    for one in sorted(own, key=lambda it: -it.at):
        gone = rows("\n".join(line for _, line in one.old)) if one.old else []
        place = max(one.at - definition.first_line, 0)
        found[place:place] = [replace(row, number=None, mark="gone") for row in gone]
    return found


def _ends(definition: Definition) -> dict[int, int]:
    """The last line of each call, by its first."""
    offset = definition.first_line - 1
    calls = (one for one in ast.walk(ast.parse(definition.text)) if isinstance(one, ast.Call))
    return dict(sorted((one.lineno + offset, (one.end_lineno or 0) + offset) for one in calls))


def of_agent(run: RecordedRun, node: Node) -> Iterator[tuple[int, list[Row]]]:
    """The steps behind a node. Lines that make its calls, or set its variables, are marked."""
    places = run.visits[node.name].places
    names = "|".join(re.escape(name) for name in node.sets)
    setting = re.compile(
        rf"\s*({names or '(?!)'})\s*=(?!=)" + r"|.*\bfinal_answer\(" * ("output" in node.sets)
    )
    for step in _steps(run, node.name, gives_answer="output" in node.sets)[:_MOST_STEPS]:
        lines = run.code[step].split("\n")
        marks = {n: "same" for n, line in enumerate(lines, 1) if setting.match(line)}
        for place in places:
            if place.step == step:
                marks |= dict.fromkeys(range(place.first, min(place.last, len(lines)) + 1), "same")
        yield step, _excerpt(rows(run.code[step], 1, marks), marks)


def _steps(run: RecordedRun, node: str, *, gives_answer: bool) -> list[int]:
    """Those with the node's calls, and the work after them that no other node claims.

    For a node with no call, they are the steps that lead to the next call.
    """
    order = list(run.visits)
    calling = {name: [place.step for place in run.visits[name].places] for name in order}
    position, last = order.index(node), max(run.code, default=0)
    later = [step for name in order[position + 1 :] for step in calling[name]]
    earlier = [step for name in order[:position] for step in calling[name]]
    end = later[0] if later else last
    if own := set(calling[node]):
        own |= set(range(min(own), end)).difference(earlier, later)
    else:
        own = {*range(max(earlier, default=0) + 1, end), end}
    return [step for step in run.code if step in own or (gives_answer and step == last)]


def _excerpt(whole: list[Row], marked: Collection[int]) -> list[Row]:
    if len(whole) <= _WHOLE:
        return whole
    near = {n + offset for n in marked for offset in range(-_AROUND, _AROUND + 1)}
    kept: list[Row] = []
    for row in whole:
        if row.number in (near or range(_WHOLE)):
            kept.append(row)
        elif not kept or kept[-1].number:
            kept.append(Row(None, [("c", "…")]))
    return kept

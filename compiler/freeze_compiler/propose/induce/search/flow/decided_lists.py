"""One tool called for each of a list of values that the model thought of itself."""

from collections.abc import Iterator, Sequence
from typing import Any

from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.flow import holes
from freeze_compiler.propose.induce.search.flow.loops import Loop
from freeze_compiler.propose.induce.search.flow.order import leading
from freeze_compiler.propose.induce.search.flow.segment import Planner, Segment
from freeze_compiler.propose.induce.search.rows.lists import open_rows
from freeze_compiler.propose.induce.search.scope import Scope
from freeze_compiler.propose.induce.search.values import leaves


def listed_loops(scope: Scope, plan: Planner, limit: float) -> Iterator[Segment]:
    call = next(point.due[0] for point in scope.points if point.due)
    groups = [leading(scope, point, {call.tool}) for point in scope.points]
    if len(set(map(len, groups))) < 2 or max(map(len, groups)) < 2 or limit <= 1:
        return
    for name in call.arguments:
        lists = [[one.arguments.get(name) for one in group] for group in groups]
        if all(len(set(map(repr, values))) == len(values) for values in lists):
            decision, after = list_decision(scope, call.tool, name, lists)
            if not decision.fields[0].options and leaves.is_identifier(name):
                return  # a model cannot know ids that it is not offered
            rows = open_rows(after, t.Attr(decision.target, name))
            loop = Loop(rows, [[one] for group in groups for one in group], rows.term)
            if segment := loop.planned(plan, 1):
                yield Segment((decision, *segment.body), segment.scope)
            return


def list_decision(
    scope: Scope, tool: str, name: str, lists: Sequence[list[Any]]
) -> tuple[s.Decide, Scope]:
    target, found = holes.fresh_target(scope), holes.offered(scope, lists)
    chosen = {s.Field(name, None, holes.column(*found) if found else None, many=True): lists}
    question = f"List each {name} to call {tool} with, in the order to try them."
    reason = f"The agent drew up its own list for {tool}, which no input or result gives."
    decision = holes.decide(scope, target, chosen, "open-list", question, reason)
    return decision, holes.decided(scope, target, chosen)

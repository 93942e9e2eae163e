"""One self-contained HTML page, of a graph or of one run. It loads nothing and sends nothing."""

import json
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from pathlib import Path

from markupsafe import Markup

from freeze.runtime import GraphError
from freeze.web.look import Look
from freeze.web.timeline import Timeline
from freeze_review import drawing, explanation, wording
from freeze_review.diff import Edit
from freeze_review.evidence.support import Support
from freeze_review.page import beside, diagram, listings
from freeze_review.promotion.verdicts import Verdict
from freeze_review.reading import read_workflow

__all__ = ["SIGNATURE", "folder_page", "graph_page", "policy", "timeline_page"]

SIGNATURE = '<meta name="generator" content="freeze review">'


def folder_page(folder: Path, home: str = "") -> str:
    """The page of the graph in this folder, with a link back to `home`. Raises GraphError."""
    return graph_page(explanation.supported(read_workflow(folder)), home=home)


def policy() -> str:
    """The Content-Security-Policy under which to serve a page. The page also states it."""
    return _look().policy


def graph_page(support: Support, verdicts: Sequence[Verdict] | None = None, home: str = "") -> str:
    workflow, told = support.workflow, explanation.explain(support, verdicts)
    edited: dict[str, list[Edit]] = {}
    for one in support.edits:
        edited.setdefault(one.place, []).append(one)
    return _look().render(
        "graph.html",
        home=home,
        told=told,
        edited=edited,
        descriptions={one.name: one.description for one in workflow.manifest.tools},
        support=support,
        workflow=workflow,
        ids=drawing.identifiers(workflow),
        diagram=diagram.inline(workflow, support.untaken_edges),
        routes={run.id: diagram.route(workflow, list(run.visits)) for run in support.runs},
        short_names=_short_names(support),
        # A verdict's reason quotes the traces, whose sensitive fields have no pseudonyms.
        outcomes={one["trace"]: one["outcome"] for one in told["leave_one_out"] or ()},
    )


def timeline_page(timeline: Timeline) -> str:
    workflow = None
    with suppress(GraphError):  # the journal tells its story without the diagram too
        workflow = timeline.folder and read_workflow(timeline.folder)
    return _look().render(
        "timeline.html",
        timeline=timeline,
        ids=drawing.identifiers(workflow) if workflow else {},
        diagram=workflow and diagram.inline(workflow),
        route=workflow and diagram.route(workflow, timeline.route, ended=timeline.reached_the_end),
    )


def _short_names(support: Support) -> dict[str, str]:
    """Each run by its inputs, or by its id where those would not tell the runs apart."""
    names = {}
    for run in support.runs:
        texts = [one for one in support.telling_inputs(run).values() if isinstance(one, str)]
        names[run.id] = wording.brief(", ".join(texts).strip() or support.label(run), 26)
    is_telling = all(names.values()) and len(set(names.values())) == len(names)
    return names if is_telling else {run.id: run.id for run in support.runs}


def _unquoted(text: str) -> object:
    """The evidence has each value as a line of JSON, or nearly so."""
    with suppress(RecursionError, ValueError):
        return json.loads(text, parse_float=Decimal)
    return text


@cache
def _look() -> Look:
    look = Look(__name__, style="page.css", script="page.js")
    look.environment.filters |= {
        "left_out_in_turn": wording.left_out_in_turn,
        "open_for": wording.open_for,
        "unquoted": _unquoted,
    }
    helpers = {
        "listings": listings,
        "beside": beside,
        "kind": drawing.kind,
        "signature": Markup(SIGNATURE),
    }
    look.environment.globals |= helpers
    return look

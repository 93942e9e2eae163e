"""`freeze review`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from freeze.cli import console, options
from freeze.cli.graphs.reviewing import Traces, left_out_in_turn
from freeze.cli.options import executors
from freeze.errors import FreezeError
from freeze.trace import Trace

if TYPE_CHECKING:
    from freeze.web.timeline import Timeline


@executors.for_graphs
def review(
    subject: Annotated[
        str, typer.Argument(metavar="WHAT", help="A graph's folder, a trace's file, or a run's id.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write.")] = Path(
        "review.html"
    ),
    traces: Traces = None,
    store: options.Store = None,
    real: Annotated[
        bool, typer.Option("--real", help="For a trace or a run: no pseudonyms, but its real data.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Write one page for a reviewer, which works offline."""
    from freeze_review import drawing, explanation, page
    from freeze_review.page.masking import masked
    from freeze_review.reading import read_workflow

    with console.reporting(as_json) as report:
        path = Path(subject)
        _require_replaceable(out, page.SIGNATURE)
        if not path.is_dir():
            if traces:
                raise FreezeError(f"--traces goes with a graph's folder, which {subject} is not.")
            timeline = _timeline(subject, store)
            html = page.timeline_page(timeline if real else masked(timeline))
        elif real:
            raise FreezeError("--real goes with a trace or a run, and not with a graph's folder.")
        else:
            support = explanation.supported(read_workflow(path))
            html = page.graph_page(support, left_out_in_turn(support.workflow, traces))
            if "<svg" not in html:
                console.note(f"Note: the page has no diagram. {drawing.NO_DOT} to get it.")
        _write(out, html, is_private=not path.is_dir())
        report["page"] = out
        if not as_json:
            console.say(f"Wrote {out}. Open it in a browser: {out.resolve().as_uri()}")


def _timeline(subject: str, store: str | None) -> "Timeline":
    from freeze.cli.showing.records import existing_store
    from freeze.web import journal, timeline

    if Path(subject).is_file():
        return timeline.of_trace(Trace.load(subject))
    if not re.fullmatch("[0-9a-f]{16}", subject):
        raise FreezeError(
            f"There is no {subject}. Name a graph's folder, a trace's file, or a run's id."
        )
    kept = existing_store(store)
    return journal.of_run(kept, kept.runs.get(subject))


def _require_replaceable(out: Path, signature: str) -> None:
    if (out.parent / "freeze.json").exists():
        raise FreezeError(
            f"{out} would be in a graph's folder, and count as a change to that graph. Give --out "
            "another place."
        )
    if out.is_dir():
        raise FreezeError(f"{out} is a folder. Give --out a file's name, such as review.html.")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if signature.encode() not in file.read(500):
                raise FreezeError(
                    f"{out} is not a page that freeze wrote. Give --out another name."
                )


def _write(out: Path, html: str, *, is_private: bool) -> None:
    """A timeline may hold real data, so it is kept as private as the trace or the store."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch()
        if is_private and out.is_file():
            out.chmod(0o600)
        out.write_bytes(html.encode(errors="backslashreplace"))
    except OSError as error:
        raise FreezeError(
            f"Cannot write {out}: {error.strerror}. Give --out another place."
        ) from None

"""graph.svg: the nodes and edges, for a pull request."""

from pathlib import Path

from freeze.runtime import GraphError
from freeze_compiler.folder.edits.generated import DIAGRAM
from freeze_review import drawing
from freeze_review.reading import read_workflow


def draw(folder: Path, out: Path) -> tuple[str, ...]:
    """Draw the code in `folder`, edits included, which is to become `out`. Else, say why not."""
    try:
        picture = drawing.svg(drawing.dot(read_workflow(folder)))
    except GraphError as damage:
        return (f"{DIAGRAM} was not drawn: {str(damage).replace(str(folder), str(out))}",)
    if picture is None:
        return (f"{DIAGRAM} was not drawn: {drawing.NO_DOT} to get it.",)
    (folder / DIAGRAM).write_bytes(picture.encode())
    return ()

"""Loads and runs compiled graphs, and holds what their code imports."""

from freeze.executor.worker.kinds import built
from freeze.journal.records import Question, Run
from freeze.model.judging import Example
from freeze.runtime.declarations.answers import Answer, first_guess, may_repeat, only_if
from freeze.runtime.declarations.state import BaseState, known_as
from freeze.runtime.declarations.tables import Frame, Series
from freeze.runtime.folder.manifest import Finding, GraphError, LeftOut, Manifest, UsedTrace
from freeze.runtime.graph import Graph
from freeze.runtime.loading import load
from freeze.runtime.nodes import node
from freeze.runtime.nodes.confinement import confined
from freeze.runtime.nodes.decisions import decide
from freeze.runtime.nodes.overlap import ahead, together

__all__ = [
    "Answer",
    "BaseState",
    "Example",
    "Finding",
    "Frame",
    "Graph",
    "GraphError",
    "LeftOut",
    "Manifest",
    "Question",
    "Run",
    "Series",
    "UsedTrace",
    "ahead",
    "built",
    "confined",
    "decide",
    "first_guess",
    "known_as",
    "load",
    "may_repeat",
    "node",
    "only_if",
    "together",
]

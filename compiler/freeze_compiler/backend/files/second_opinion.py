"""second_opinion.py: the runner-up, in its author's words."""

from freeze.runtime.folder.manifest import SECOND_OPINION
from freeze_compiler.drafts import Draft

FILE = f"{SECOND_OPINION}.py"
_HEAD = """\
# A second opinion: another program that fits the recorded runs. A write is made, or an answer
# given, only if the graph and this script both want it. It runs in the sandbox on the graph's
# reads and judgements, and its own writes are never made.
#
# If you change what the graph does, change this too, or delete the file to do without it.
#
# Inputs are variables and tools are functions, which no checker can see.
# ruff: noqa
# mypy: ignore-errors

"""


def second_opinion_source(draft: Draft) -> str:
    return _HEAD + draft.source.lstrip("\n")

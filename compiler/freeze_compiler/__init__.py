"""The compiler: from an agent's recorded runs to a graph's folder. `pipeline` is the way in."""

from freeze_compiler.pipeline import compile
from freeze_compiler.report import Report

__all__ = ["Report", "compile"]

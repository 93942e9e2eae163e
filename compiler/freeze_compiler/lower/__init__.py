"""Carries a run's code into the IR. What the IR cannot say becomes `OPAQUE`, which never runs."""

from freeze_compiler.lower.expressions import OPAQUE
from freeze_compiler.lower.statements import lower

__all__ = ["OPAQUE", "lower"]

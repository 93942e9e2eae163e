"""Finds a program from what the runs read and wrote, for runs with no code worth keeping.

`search` finds it, `guard` adds its checks, and `writing` writes it as a draft. They work on
the terms of `ir`, which nothing else sees.
"""

from freeze_compiler.propose.induce.drafting import drafts
from freeze_compiler.propose.induce.holes import explain

__all__ = ["drafts", "explain"]

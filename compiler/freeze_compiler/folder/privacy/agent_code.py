"""The agent's code, as it may be shown where fields are sensitive."""

import re
from collections.abc import Mapping

from freeze_compiler.folder.privacy.pseudonyms import Pseudonyms

# The code may not parse, so strings are passed over by their quotes alone.
_STRING_OR_COMMENT = re.compile(
    r"""("{3}|'{3})(?:\\.|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2|(?P<comment>[ \t]*#[^\r\n]*)""",
    re.DOTALL,
)


def masked_code(code: str, mask: Pseudonyms) -> str:
    """Comments go, since they may tell anything of a person. Each line keeps its number."""
    return mask.text(_STRING_OR_COMMENT.sub(lambda one: "" if one["comment"] else one[0], code))


def retyped(code: str, swaps: Mapping[str, str]) -> str:
    """With other values in place of those that the agent typed back."""
    if not (changed := sorted((old for old in swaps if old != swaps[old]), key=len, reverse=True)):
        return code
    choices = "|".join(map(re.escape, changed))
    return re.sub(rf"(?<![\w.])(?:{choices})(?!\w)", lambda found: swaps[found[0]], code)

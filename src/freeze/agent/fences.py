"""Finding the code in a model's reply."""

import re

# An opening fence may follow prose on its line, and a closing one may follow code.
_BLOCK = re.compile(
    r"""
    ^(?P<indent>[ \t]*+)(?:(?!```)[^\n])*+
    (?P<fence>`{3,}+)[ \t]*+(?P<language>[\w+#-]*+)[^`\n]*+\n
    (?P<body>.*?)
    (?P<end>^[ \t]*(?P=fence)`*(?=[ \t]*$|<)|(?P=fence)\s*\Z|\Z)
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_PYTHON = {"python", "python3", "py"}


class NoCode(Exception):
    """The reply holds nothing that can be run. The message is for the model."""


def code_in(reply: str) -> str:
    """The reply's `python` blocks, joined. Other blocks are quotations, and never run."""
    pieces = []
    for block in _BLOCK.finditer(reply.replace("\r\n", "\n")):
        if block["language"].lower() not in _PYTHON:
            continue
        if not block["end"]:
            raise NoCode("the ```python block is not closed, so it may be cut off. Send it whole.")
        lines = block["body"].split("\n")
        pieces.append("\n".join(line.removeprefix(block["indent"]) for line in lines))
    code = "\n".join(piece.strip("\n") for piece in pieces)
    if not code.strip():
        raise NoCode("the reply has no ```python block. To finish, call final_answer() in one.")
    return code

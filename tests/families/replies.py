"""Two short ways to put down a recorded run's replies. All of them are model-written."""

import re
from textwrap import dedent


def steps(script):
    """Each line that starts with `>` is the prose of a new reply; the lines below are its code."""
    parts = re.split(r"^>(.*)\n", dedent(script), flags=re.MULTILINE)[1:]
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [f"{prose}\n```python\n{code.strip()}\n```".strip() for prose, code in pairs]


def calls(script, answer="ok"):
    """Each line is one reply that prints one tool call. A last reply gives the answer."""
    lines = [f"print({line.strip()})" for line in script.strip().splitlines()]
    return [f"```python\n{code}\n```" for code in (*lines, f"final_answer({answer!r})")]

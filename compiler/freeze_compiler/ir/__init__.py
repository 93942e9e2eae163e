"""The intermediate representation: a small, safe subset of Python, plus tool calls and decisions."""

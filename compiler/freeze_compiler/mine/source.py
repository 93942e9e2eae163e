"""A mined task's file. Of the log, it holds only names that are identifiers and quoted text."""

import re
from collections.abc import Sequence

from freeze.tools import ask_user
from freeze_compiler.mine.toolbox import LoggedTool

_WIDTH = 88
_TYPES = {"str", "int", "float", "bool", "list", "dict", "Any"}
_HEAD = '''"""A task that was found in an agent's logs.

Fill in each tool, and check its effect: a read must change nothing. The traces hold the template
and the tools' signatures, so if you change those, replace the traces: `freeze import --skip`.
"""
'''


def source_of(template: str, tools: Sequence[LoggedTool], *, asks: bool) -> str:
    names = [it.name for it in tools]
    package = "freeze_" if "freeze" in names else "freeze"
    # A tool may have a type's name, which then no longer means that type.
    stubs = [_stub(it, package, typed=not _TYPES.intersection(names)) for it in tools]
    imports = ["from typing import Any\n"] * any(re.search(r"\bAny\b", it) for it in stubs)
    imports.append("import freeze\n" if package == "freeze" else f"import freeze as {package}\n")
    names += [f"{package}.{ask_user.name}"] * (asks and ask_user.name not in names)
    lines = [
        f"task = {package}.Task(",
        *_quoted(template),
        _listed("    tools=[", names, "],"),
        ")",
    ]
    return "\n\n".join(["\n".join([_HEAD, *imports]), *stubs, "\n".join([*lines, ""])])


def _stub(tool: LoggedTool, package: str, *, typed: bool) -> str:
    parameters = []
    for name in sorted(tool.parameters, key=tool.optional.__contains__):
        kind, default = tool.parameters[name], " = None" * (name in tool.optional)
        kind += " | None" * (bool(default) and "None" not in kind and kind != "Any")
        parameters.append(f"{name}: {kind}{default}" if typed else f"{name}{default}")
    returns = f" -> {tool.returns}" if typed and tool.returns else ""
    return (
        f'@{package}.tool(effect="{"write" if tool.writes else "read"}")  # since {tool.why}\n'
        f"{_listed(f'def {tool.name}(', parameters, f'){returns}:')}\n"
        f'    raise NotImplementedError("Fill in {tool.name}.")\n'
    ).replace("'", '"')


def _listed(opening: str, items: Sequence[str], closing: str) -> str:
    if len(line := f"{opening}{', '.join(items)}{closing}") <= _WIDTH:
        return line
    indent = opening[: len(opening) - len(opening.lstrip())]
    return "\n".join([opening, *(f"{indent}    {it}," for it in items), indent + closing])


def _quoted(text: str) -> list[str]:
    """Lines that are one string, broken after a space or the text's own line breaks."""
    parts = re.findall(r"[^\n]{0,78}(?:\n+|\Z)|[^\n]{0,77} |[^\n]{1,78}", text)
    lines = [repr(it) for it in parts if it]
    lines = [it if '"' in it or "'" in it[1:-1] else f'"{it[1:-1]}"' for it in lines]
    return [f"    {it}" for it in (*lines[:-1], f"{lines[-1]},")]

"""Users' values as HTML: whole, as they were written, and each text in its own direction."""

import re
from typing import Any

from markupsafe import Markup, escape

from freeze.text.wording import counted
from freeze.web.showing import brief, on_one_line, visible

_RIGHT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_HAS_RIGHT = re.compile(f"[{_RIGHT}]")
_RUN = re.compile(f"([{_RIGHT}](?:[^A-Za-z\"'\n]*[{_RIGHT}])?)")
_QUOTED = re.compile(r"""("[^"\n]*"|(?<!\w)'[^'\n]*')""")
_LONG = 1200  # characters, past which a value is folded
_COLLECTIONS = (dict, list, tuple, set, frozenset)


def isolated(text: str) -> Markup:
    """A sentence or a line of code, whose right-to-left parts leave their neighbours in place."""
    if not _HAS_RIGHT.search(text := visible(text)):
        return escape(text)
    parts = []
    for place, piece in enumerate(_QUOTED.split(text)):
        if place % 2 and _HAS_RIGHT.search(piece):
            parts.append(Markup("{0}<bdi>{1}</bdi>{0}").format(piece[0], piece[1:-1]))
        else:
            runs = enumerate(_RUN.split(piece))
            parts += (Markup("<bdi>{}</bdi>" if n % 2 else "{}").format(it) for n, it in runs)
    return Markup().join(parts)


def laid_out(value: Any) -> Markup:
    """A record as its fields, like records as a table, and a text with no escapes."""
    if isinstance(value, str):
        return Markup('<span class="text" dir="auto">{}</span>').format(visible(value))
    if not (isinstance(value, _COLLECTIONS) and len(value)):
        return Markup("<code>{}</code>").format(isolated(on_one_line(value)))
    if isinstance(value, dict):
        pairs = (_tag("dt", _name(key)) + _tag("dd", laid_out(it)) for key, it in dict.items(value))
        return Markup('<dl class="pairs">{}</dl>').format(Markup().join(pairs))
    items = list(value) if isinstance(value, list | tuple) else sorted(value, key=on_one_line)
    if columns := _columns(items):
        head = _tag("tr", *(_tag("th", _name(key)) for key in columns))
        rows = (_tag("tr", *(_tag("td", laid_out(it[key])) for key in columns)) for it in items)
        return Markup('<div class="grid" tabindex="0">{}</div>').format(_tag("table", head, *rows))
    listed = Markup().join(_tag("li", laid_out(one)) for one in items)
    return Markup('<ol class="items">{}</ol>').format(listed)


def is_long(value: Any) -> bool:
    lines = value.count("\n") if isinstance(value, str) else 0
    many = isinstance(value, _COLLECTIONS) and len(value) > 15
    return many or lines > 15 or len(on_one_line(value)) > _LONG


def gist(value: Any) -> str:
    """What a folded value says of itself."""
    if isinstance(value, _COLLECTIONS):
        return counted(len(value), "field" if isinstance(value, dict) else "item")
    text = value if isinstance(value, str) else on_one_line(value)
    return f"{brief(' '.join(text[:400].split()), 60)} ({len(text):,} characters)"


def _columns(items: list[Any]) -> list[Any]:
    if len(items) < 2 or not all(isinstance(one, dict) for one in items):
        return []
    keys = list(dict.keys(items[0]))
    return keys if all(list(dict.keys(one)) == keys for one in items) else []


def _name(key: Any) -> Markup:
    return isolated(key if isinstance(key, str) else on_one_line(key))


def _tag(name: str, *inside: Markup) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(name, Markup().join(inside))

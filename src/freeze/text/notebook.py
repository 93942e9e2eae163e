"""The HTML by which traces, graphs and runs show in a notebook. Every text is escaped."""

import base64
import reprlib
from collections.abc import Iterable, Mapping
from html import escape

_LONGEST = 4000
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 300
_brief.maxdict = _brief.maxlist = 20
brief = _brief.repr


def card(title: str, facts: Mapping[str, object], parts: Iterable[str] = ()) -> str:
    """`parts` come from `section` and `picture`. Facts that are None or empty are left out."""
    cell = 'style="text-align:left;vertical-align:top"'
    rows = "".join(
        f"<tr><th {cell}>{escape(name)}</th><td {cell}>{_text(fact)}</td></tr>"
        for name, fact in facts.items()
        if fact not in (None, "")
    )
    # The classes keep Jupyter from reading $5 ... $6 as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><strong>{escape(title)}</strong>'
        f"<table>{rows}</table>{''.join(parts)}</div>"
    )


def section(title: str, facts: Mapping[str, object]) -> str:
    return f"<details><summary>{escape(title)}</summary>{card('', facts)}</details>"


def picture(svg: bytes, description: str) -> str:
    """As an image, in which no script runs."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img src="{source}" alt="{escape(description)}" style="max-width:100%">'


def _text(fact: object) -> str:
    text = str(fact)
    text = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."
    return f'<pre style="margin:0;white-space:pre-wrap">{escape(text)}</pre>'

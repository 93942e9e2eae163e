"""Renders a package's templates as pages that load nothing, and keep users' text as text."""

import base64
import hashlib
import re
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from freeze.text.wording import counted
from freeze.tools.approval import in_words
from freeze.web import listings, markup, showing, terms


class Look:
    """`package` has templates/, and may have the `style` and `script` that follow the shared ones.

    `policy` is the pages' Content-Security-Policy, with what they are to `allow` besides.
    """

    def __init__(self, package: str, *, style: str = "", script: str = "", allow: str = "") -> None:
        css = _read(__package__, "look.css") + _read(package, style)
        js = _read(__package__, "look.js") + _read(package, script)
        rules = f"style-src {_hash(css)}; script-src {_hash(js)}; img-src data:; base-uri 'none'"
        self.policy = f"default-src 'none'; {rules}; {allow}".rstrip("; ")
        self.environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader([jinja2.PackageLoader(it) for it in (package, __package__)]),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: showing.visible(value) if type(value) is str else value,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.environment.filters |= {
            "brief": showing.brief,
            "counted": counted,
            "line": showing.on_one_line,
            "isolated": markup.isolated,
            "laid_out": markup.laid_out,
            "is_long": markup.is_long,
            "gist": markup.gist,
            "rule": in_words,
            "slots": re.compile(r"(\{\w+\})").split,
            "tokens": listings.tokens,
            "rows": listings.rows,
        }
        inlined = {"style": Markup(css), "script": Markup(js)}
        self.environment.globals |= {"policy": self.policy, "terms": terms, **inlined}

    def render(self, template: str, /, **values: Any) -> str:
        return self.environment.get_template(template).render(**values)


def _read(package: str, name: str) -> str:
    return resources.files(package).joinpath(name).read_text("utf-8") if name else ""


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

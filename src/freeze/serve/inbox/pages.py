"""Makes a response of a template, with links that hold wherever the application is mounted."""

from functools import cache, partial
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from freeze.serve.access import path_of
from freeze.web.look import Look

_TITLES = {403: "Not allowed", 404: "Not found", 429: "Too many requests", 503: "Out of reach"}


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    holder = getattr(request.state, "holder", None)
    frame: dict[str, Any] = {
        "holder": holder,
        "may_act": bool(holder and "approve" in holder.roles),
        "link": partial(link, request),
        "place": place,
        "here": place_of(request),
        "counts": {},
    }
    return guarded(_look().render(template, **frame | values), _look().policy, status)


def guarded(html: str, policy: str, status: int = 200) -> Response:
    headers = {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"}
    return HTMLResponse(html.encode(errors="backslashreplace"), status, headers)


def refusal_page(request: Request, status: int, message: str) -> Response:
    if status == 401:
        back = "/" if path_of(request) == "/sign-out" else place_of(request)
        return page(request, "sign_in.html", status, back=back, fault=None)
    title = _TITLES.get(status, "That did not work")
    return page(request, "refusal.html", status, title=title, message=message)


def link(request: Request, path: str, **query: Any) -> str:
    return str(quote(request.scope.get("root_path", ""))) + place(path, **query)


def place(path: str, **query: Any) -> str:
    """An address within the application."""
    given = urlencode({name: it for name, it in query.items() if it}, doseq=True)
    return quote(path) + f"?{given}" * bool(given)


def place_of(request: Request) -> str:
    query = request.scope["query_string"].decode(errors="replace")
    return quote(path_of(request)) + f"?{query}" * bool(query)


def go_to(request: Request, where: str) -> Response:
    """`where` may come from a form, and still leads to no other site."""
    return RedirectResponse(link(request, "/") + where.lstrip("/\\"), 303)


@cache
def _look() -> Look:
    allow = "connect-src 'self'; form-action 'self'"
    return Look(__package__, style="inbox.css", script="inbox.js", allow=allow)

"""Who is calling, and whether they may. Every request passes the `Door` before it is routed."""

import hmac
import math
import time
from collections.abc import Awaitable, Callable, Collection
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from anyio.to_thread import run_sync
from fastapi import Depends, Request, Response
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from freeze.errors import FreezeError
from freeze.journal.store import Store
from freeze.journal.store.tokens import OPERATOR, ROLES, Holder, Role, hashed
from freeze.limits import MB, REQUEST_BYTES
from freeze.serve.refusals import Forbidden, NotSignedIn, TooLarge, TooOften

_COOKIE = "freeze_sign_in"
_SIGN_IN_LASTS = timedelta(hours=12)
_ON_EVERY_REPLY = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, our own forms would state no Origin
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Access:
    """`token` has every role. `rate` is in requests a minute, for each owner or stranger."""

    def __init__(self, store: Store, token: str | None, rate: int) -> None:
        self._store = store
        self._operator = hashed(token) if token else None
        self._rate = RateLimitItemPerMinute(rate)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def admit(self, request: Request, *, is_public: bool) -> Holder | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        bearer = token.strip() if scheme.lower() == "bearer" else None
        holder = await (self._holder(hashed(bearer)) if bearer else self._signed_in(request))
        self._count(request, holder)
        if not (holder or is_public):
            raise NotSignedIn(
                "This token is wrong or has been revoked."
                if bearer
                else "Sign in, or send the header Authorization: Bearer TOKEN."
            )
        # A browser adds the cookie to any site's request, but never a token.
        if not (bearer and holder) and request.method not in ("GET", "HEAD"):
            _refuse_other_sites(request)
        length = request.headers.get("content-length", "")
        if length.isdecimal() and int(length) > REQUEST_BYTES:
            raise TooLarge(f"A request may have at most {REQUEST_BYTES // MB} MB.")
        return holder

    async def sign_in(self, token: str, request: Request, response: Response) -> None:
        if not await self._holder(token_hash := hashed(token.strip())):
            raise NotSignedIn("This token is wrong or has been revoked.")
        cookie = await run_sync(self._store.tokens.sign_in, token_hash, _SIGN_IN_LASTS)
        await run_sync(self._store.commit)
        response.set_cookie(
            _cookie_name(request),
            cookie,
            max_age=int(_SIGN_IN_LASTS.total_seconds()),
            path=request.scope.get("root_path") or "/",
            secure=request.headers.get("origin", str(request.url)).startswith("https:"),
            httponly=True,
            samesite="lax",
        )

    async def sign_out(self, request: Request, response: Response) -> None:
        name = _cookie_name(request)
        await run_sync(self._store.tokens.sign_out, request.cookies.get(name, ""))
        await run_sync(self._store.commit)
        response.delete_cookie(name, path=request.scope.get("root_path") or "/")

    async def _holder(self, token_hash: str) -> Holder | None:
        if self._operator and hmac.compare_digest(token_hash, self._operator):
            return Holder(OPERATOR, ROLES)
        return await run_sync(self._store.tokens.holder, token_hash)

    async def _signed_in(self, request: Request) -> Holder | None:
        cookie = request.cookies.get(_cookie_name(request))
        token_hash = cookie and await run_sync(self._store.tokens.signed_in_with, cookie)
        return await self._holder(token_hash) if token_hash else None

    def _count(self, request: Request, holder: Holder | None) -> None:
        address = request.client.host if request.client else ""
        who = ("owner", holder.name) if holder else ("stranger", address)
        if not self._limiter.hit(self._rate, *who):
            left = self._limiter.get_window_stats(self._rate, *who).reset_time - time.time()
            seconds = max(1, math.ceil(left))
            limit = f"At most {self._rate.amount} requests a minute are taken."
            raise TooOften(f"{limit} Try again in {seconds} s.", seconds)


class Door:
    """So a route that forgets to ask for a role is still closed to strangers."""

    def __init__(
        self,
        app: ASGIApp,
        access: Access,
        public: Collection[str],
        refuse: Callable[[Request, Exception], Awaitable[Response]],
    ) -> None:
        self._app, self._access, self._public, self._refuse = app, access, public, refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                MutableHeaders(scope=message).update(_ON_EVERY_REPLY)
            await send(message)

        app = self._app
        if scope["type"] == "http":
            request = Request(scope)
            try:
                is_public = path_of(request) in self._public
                request.state.holder = await self._access.admit(request, is_public=is_public)
            except FreezeError as error:
                app = await self._refuse(request, error)
        await app(scope, receive, send_guarded)


def path_of(request: Request) -> str:
    """Within the application, wherever that is mounted."""
    return str(request.scope["path"].removeprefix(request.scope.get("root_path", "")))


def require(request: Request, *roles: Role) -> Holder:
    """The caller, who must have one of these roles."""
    holder: Holder = request.state.holder
    if not {*roles} & {*holder.roles}:
        raise Forbidden(f"This needs the role {' or '.join(roles)}, which {holder.name} lacks.")
    return holder


def having(*roles: Role) -> Any:
    """`require`, as a route's dependency."""

    async def holder(request: Request) -> Holder:
        return require(request, *roles)

    return Depends(holder)


def _refuse_other_sites(request: Request) -> None:
    """Browsers say where a request comes from, and no page can change what they say."""
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site == "same-origin"
    else:  # over plain HTTP, they send that header only to loopback
        is_ours = urlsplit(request.headers.get("origin", "")).netloc == request.headers.get("host")
    if not is_ours:
        raise Forbidden("This request did not come from the inbox's own pages.")


def _cookie_name(request: Request) -> str:
    """Cookies know no ports, and two servers on one machine must not sign each other out."""
    return f"{_COOKIE}_{request.url.port or ''}"

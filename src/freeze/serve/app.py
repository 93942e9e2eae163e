"""Puts the ASGI application together."""

import os
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from importlib import metadata

from anyio.to_thread import run_sync
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from freeze.errors import FreezeError, InputError
from freeze.journal.records import Run
from freeze.journal.runner import Runner
from freeze.limits import REQUEST_BYTES, REQUESTS_A_MINUTE
from freeze.serve import api, description, inbox, mcp
from freeze.serve.access import Access, Door, path_of
from freeze.serve.refusals import headers_of, message_of, status_of
from freeze.serve.service import Service
from freeze.serve.webhook import Webhook
from freeze.serve.workflows import Workflows

PUBLIC = ("/health", "/sign-in")
_FOR_PROGRAMS = ("api", "mcp", "health", "openapi.json")


def create_app(
    graphs: Iterable[object],
    *,
    token: str | None = None,
    webhook: str | None = None,
    slots: int = 8,
    rate: int = REQUESTS_A_MINUTE,
    queue: str | None = None,
    before: Callable[[Runner, Run], object] = lambda runner, run: None,
) -> FastAPI:
    """An ASGI application for what `freeze.load` and `freeze.learn` gave, to run or to mount.

    It begins at once to carry on the runs that an earlier server left under way, `slots` at a time.
    With a `queue`, Temporal's workers carry graphs' runs on instead.

    `token` has every role, and is by default $FREEZE_TOKEN. Each token may make `rate` requests a
    minute. `webhook` is a URL that hears when a run waits or ends, signed with
    $FREEZE_WEBHOOK_SECRET. `before` is called on a run's thread, ahead of each of its turns.
    """
    workflows = Workflows(graphs)
    hook = Webhook(webhook, os.environ.get("FREEZE_WEBHOOK_SECRET")) if webhook else None
    service = Service(workflows, slots=slots, queue=queue, webhook=hook, before=before)
    access = Access(service.store, token or os.environ.get("FREEZE_TOKEN", "").strip(), rate)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_sync(service.stop)

    app = FastAPI(
        title="freeze",
        version=metadata.version("freeze-agents"),
        lifespan=lifespan,
        docs_url=None,  # these pages would load scripts from elsewhere
        redoc_url=None,
        telemetry={"logs": False, "auto_configure": False},  # the logs would quote runs' data
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(
            [FreezeError, HTTPException, RequestValidationError], _refuse
        ),
    )
    app.state.service = service
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=REQUEST_BYTES)  # if it is unstated
    app.add_middleware(Door, access=access, public=PUBLIC, refuse=_refuse)
    app.include_router(api.routes(service))
    app.include_router(inbox.routes(service, access))
    app.add_route("/mcp", mcp.Endpoint(service), ["GET", "POST", "DELETE"])  # type: ignore[arg-type]

    @app.get("/health", include_in_schema=False)
    def health() -> Response:
        service.store.runs.having("")  # a server that cannot reach its store is not well
        return api.as_json({"status": "ok"})

    general = app.openapi
    app.openapi = lambda: description.completed(general(), workflows.values())  # type: ignore[method-assign]
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    """As JSON for a program, and as a page for a person."""
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors())
        error = InputError("; ".join(faults))
    status, message, headers = status_of(error), message_of(error), headers_of(error)
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, dict(error.headers or {})
    if path_of(request)[1:].partition("/")[0] in _FOR_PROGRAMS:
        return api.as_json({"error": message}, status, headers)
    response = inbox.refusal_page(request, status, message)
    response.headers.update(headers)
    return response

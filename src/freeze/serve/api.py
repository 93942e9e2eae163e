"""The routes under /api."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from anyio.to_thread import run_sync
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from freeze.journal.records import Run, Status
from freeze.journal.reports import calls_of, record_of, summary
from freeze.journal.store.tokens import Holder
from freeze.serve import bodies
from freeze.serve.access import having, require
from freeze.serve.refusals import Forbidden, NotFound
from freeze.serve.service import GLANCE, Service
from freeze.serve.workflows import Workflow
from freeze.text.plain_json import jsonable

Starter = Annotated[Holder, having("start")]
Approver = Annotated[Holder, having("approve")]
Viewer = Annotated[Holder, having("view", "approve")]
Wait = Annotated[
    float, Query(ge=0, le=300, description="Seconds to wait for the run to wait or end.")
]
_AFTER_ANSWER = 10  # seconds in which most runs reach their next stop
_LONGEST_REST = 4  # seconds
_REST = 20  # a stream rests so many times as long as its look took, which grows with the load
_RUN: dict[str, Any] = {"response_model": bodies.Run}


def routes(service: Service) -> APIRouter:
    refusals: dict[int | str, dict[str, Any]] = {"4XX": {"model": bodies.Refusal}}
    api = APIRouter(prefix="/api", responses=refusals, route_class=bodies.ExactRoute)
    for workflow in service.workflows.values():
        _add_start(api, service, workflow)

    @api.post("/graphs/{name}/runs", include_in_schema=False)
    async def start_unknown(name: str, _: Starter) -> None:
        raise NotFound(f"There is no graph {name!r}. These are: {', '.join(service.workflows)}.")

    @api.get("/graphs", dependencies=[having("start", "view", "approve")])
    async def list_graphs() -> Response:
        """What is served, each with the JSON Schema of its inputs."""
        served = service.workflows.values()
        graphs = [{"name": it.name, "task": it.task.template, "inputs": it.inputs} for it in served]
        return as_json({"graphs": graphs})

    @api.get("/runs", response_model=bodies.Runs)
    def list_runs(
        _: Viewer,
        status: Annotated[list[Status] | None, Query()] = None,
        graph: str | None = None,
        key: str | None = None,
        search: Annotated[str | None, Query(description="Text in the id, key or inputs.")] = None,
        before: Annotated[str | None, Query(description="The last id of the page before.")] = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
    ) -> Response:
        """Runs, newest first."""
        if graph and graph not in service.workflows:
            raise NotFound(f"There is no graph {graph!r}.")
        found = service.store.runs.find(
            status or (),
            graphs=service.workflows[graph].graphs if graph else service.workflows.graphs(),
            key=key,
            text=search,
            before=service.get(before) if before else None,
            limit=limit + 1,
        )
        return as_json({"runs": [summary(it) for it in found[:limit]], "more": len(found) > limit})

    async def visible(run_id: str, request: Request) -> Run:
        return await run_sync(run_for, request, service, run_id)

    Visible = Annotated[Run, Depends(visible)]

    @api.get("/runs/{run_id}", response_model=bodies.Record)
    async def get_run(run: Visible, wait: Wait = 0) -> Response:
        """A run, with its calls and questions."""
        run = await service.stopped(run, wait) if wait and run.status == "running" else run
        return as_json(await run_sync(record_of, run, service.store))

    @api.get("/runs/{run_id}/events", response_class=EventSourceResponse)
    async def follow_run(run: Visible) -> AsyncIterator[ServerSentEvent]:
        """A `call` for each call as it is journalled, and a `run` for each status. It closes when
        the run waits or ends."""
        told, status = 0, None
        while not service.stopping.is_set():
            began = time.monotonic()
            calls = await run_sync(calls_of, run, service.store)
            rest = min(max(GLANCE, _REST * (time.monotonic() - began)), _LONGEST_REST)
            while told < len(calls) and calls[told]["state"] == "finished":
                yield ServerSentEvent(event="call", data=jsonable(calls[told]))
                told += 1
            if run.status != status:
                yield ServerSentEvent(event="run", data=jsonable(summary(run)))
            if (status := run.status) != "running":
                return
            await asyncio.sleep(rest)
            run = await run_sync(service.get, run.id)

    @api.post("/runs/{run_id}/approve", **_RUN)
    async def approve(
        run_id: str, body: bodies.Approval, who: Approver, wait: Wait = _AFTER_ANSWER
    ) -> Response:
        """Make the call that the run waits on, as it is or with other arguments."""
        run = await service.approve(run_id, body.question, who.name, wait, body.arguments)
        return as_json(summary(run))

    @api.post("/runs/{run_id}/reject", **_RUN)
    async def reject(run_id: str, body: bodies.Rejection, who: Approver) -> Response:
        """End the run without making the call. Its earlier writes stand."""
        return as_json(summary(await service.reject(run_id, body.question, who.name, body.reason)))

    @api.post("/runs/{run_id}/answer", **_RUN)
    async def answer(
        run_id: str, body: bodies.Answer, who: Approver, wait: Wait = _AFTER_ANSWER
    ) -> Response:
        """Answer a decision, or say what became of a write in doubt."""
        run = await service.answer(run_id, body.question, who.name, wait, body.answer)
        return as_json(summary(run))

    def replying(run_id: str, request: Request) -> str:
        return replier(request, service, run_id)

    Replier = Annotated[str, Depends(replying)]

    @api.post("/runs/{run_id}/reply", **_RUN)
    async def reply(
        run_id: str, body: bodies.Reply, by: Replier, wait: Wait = _AFTER_ANSWER
    ) -> Response:
        """Give the user's reply to the run's message. Whoever started the run may do so."""
        return as_json(summary(await service.reply(run_id, body.question, by, wait, body.text)))

    @api.post("/runs/{run_id}/cancel", **_RUN)
    async def cancel(
        run_id: str,
        who: Approver,
        body: bodies.Cancellation | None = None,
        wait: Wait = _AFTER_ANSWER,
    ) -> Response:
        """End the run."""
        body = body or bodies.Cancellation()
        run = await service.cancel(run_id, body.question, who.name, wait, undo=body.undo)
        return as_json(summary(run))

    @api.post("/runs/{run_id}/resume", **_RUN)
    async def resume(run_id: str, _: Approver, wait: Wait = _AFTER_ANSWER) -> Response:
        """Try a run again that failed, or that stopped for want of a model."""
        return as_json(summary(await service.resume(run_id, wait)))

    return api


def run_for(request: Request, service: Service, run_id: str) -> Run:
    """The run, if the caller may view runs or started this one."""
    try:
        require(request, "view", "approve")
    except Forbidden:
        if service.store.served.starter(run_id) != request.state.holder.name:
            raise
    return service.get(run_id)


def replier(request: Request, service: Service, run_id: str) -> str:
    """The caller's name, if they may speak for this run's user. That approves no call."""
    holder = require(request, "start", "approve")
    if "approve" not in holder.roles and service.store.served.starter(run_id) != holder.name:
        raise Forbidden("Only whoever started this run, or an approver, may reply to it.")
    return holder.name


def as_json(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(jsonable(value)), status, headers, "application/json")


def _add_start(api: APIRouter, service: Service, workflow: Workflow) -> None:
    """A route of its own, so that the description has this graph's inputs."""

    async def start(body: bodies.Start, who: Starter, wait: Wait = 0) -> Response:
        run = await service.start(workflow, body.inputs, body.key, who.name)
        if wait and run.status == "running":
            run = await service.stopped(run, wait)
        return as_json(summary(run), 202 if run.status == "running" else 200)

    api.add_api_route(
        f"/graphs/{workflow.name}/runs",
        start,
        methods=["POST"],
        name=f"start {workflow.name}",
        operation_id=f"start_{workflow.name}",
        description=workflow.task.template,
        responses={202: {"model": bodies.Run, "description": "The run is under way."}},
        **_RUN,
    )

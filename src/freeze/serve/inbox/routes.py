"""The inbox's addresses. Each gives a whole page, which its script fetches again and again."""

from typing import Annotated, Any
from urllib.parse import parse_qs

from anyio.to_thread import run_sync
from fastapi import APIRouter, Query, Request, Response

from freeze.errors import FreezeError, StoreError
from freeze.serve.access import Access
from freeze.serve.api import Approver, Viewer
from freeze.serve.inbox.actions import carry_out, first
from freeze.serve.inbox.cards import Card, Refused, fate_of
from freeze.serve.inbox.fields import Misread, Posted
from freeze.serve.inbox.pages import go_to, guarded, link, page, place
from freeze.serve.refusals import NotFound, NotSignedIn, headers_of, status_of
from freeze.serve.service import Service
from freeze.serve.workflows import Workflow
from freeze.web.journal import of_run

CARDS_A_PAGE, RUNS_A_PAGE = 10, 50
MOST_COUNTED = 999
Text = Annotated[str, Query(pattern=r"^[^\x00]*$")]


def routes(service: Service, access: Access) -> APIRouter:
    inbox = APIRouter(include_in_schema=False)
    _add_signing(inbox, access)
    _add_runs(inbox, service)
    _add_graphs(inbox, service)
    return inbox


def _add_signing(inbox: APIRouter, access: Access) -> None:
    @inbox.get("/sign-in")
    def sign_in_form(request: Request) -> Response:
        return page(request, "sign_in.html", back="/", fault=None)

    @inbox.post("/sign-in")
    async def sign_in(request: Request) -> Response:
        posted = await _posted(request)
        response = go_to(request, back := first(posted, "back"))
        try:
            await access.sign_in(first(posted, "token"), request, response)
        except NotSignedIn as error:
            response = page(request, "sign_in.html", 401, back=back, fault=str(error))
            response.headers.update(headers_of(error))
        return response

    @inbox.post("/sign-out")
    async def sign_out(request: Request) -> Response:
        await access.sign_out(request, response := go_to(request, "/sign-in"))
        return response


def _add_runs(inbox: APIRouter, service: Service) -> None:
    @inbox.get("/")
    @inbox.get("/stopped")
    def waiting(request: Request, _: Viewer, graph: Text = "", after: Text = "") -> Response:
        served, is_stopped = service.store.served, request.scope["path"].endswith("/stopped")
        find = served.stopped if is_stopped else served.asking
        since, _mark, run_id = after.partition("_")
        found = find(_graphs(service, graph), CARDS_A_PAGE + 1, (since, run_id))
        runs = filter(None, (service.store.runs.having(it) for _, it in found[:CARDS_A_PAGE]))
        return _framed(
            *(request, service, "waiting.html"),
            section="/stopped" if is_stopped else "/",
            cards=[card for it in runs if (card := Card(service, it)).is_open],
            graph=graph,
            after=after,
            following="_".join(found[CARDS_A_PAGE - 1]) if found[CARDS_A_PAGE:] else None,
        )

    @inbox.get("/runs")
    def runs(
        request: Request,
        _: Viewer,
        search: Text = "",
        status: Text = "",
        graph: Text = "",
        before: str = "",
    ) -> Response:
        found = service.store.runs.find(
            [status] if status else (),
            graphs=_graphs(service, graph),
            text=search.strip(),
            before=service.get(before) if before else None,
            limit=RUNS_A_PAGE + 1,
        )
        return _framed(
            *(request, service, "runs.html"),
            runs=found[:RUNS_A_PAGE],
            has_more=len(found) > RUNS_A_PAGE,
            filters={"search": search, "status": status, "graph": graph},
            before=before,
        )

    @inbox.get("/runs/{run_id}")
    def run(request: Request, run_id: str, _: Viewer) -> Response:
        return _run_page(request, service, run_id)

    @inbox.post("/runs/{run_id}")
    async def act(request: Request, run_id: str, who: Approver) -> Response:
        posted = await _posted(request)
        card = Card(service, await run_sync(service.get, run_id))
        await run_sync(lambda: card.fields)  # which reads the store
        try:
            run = await carry_out(card, posted, who.name)
        except StoreError:
            raise
        except FreezeError as error:
            refused = Refused(str(error), posted, error.faults if type(error) is Misread else {})
            return await run_sync(_run_page, request, service, run_id, refused, status_of(error))
        # Back to the list, unless the run needs this person again or its page must show the rest.
        listing = first(posted, "list") if Card(service, run).kind == "ended" else ""
        where = listing or place(f"/runs/{run.id}")
        return go_to(request, f"{where}{'&' if '?' in where else '?'}did={card.id}")


def _add_graphs(inbox: APIRouter, service: Service) -> None:
    @inbox.get("/graphs")
    def graphs(request: Request, _: Viewer) -> Response:
        return _framed(request, service, "graphs.html")

    @inbox.get("/graphs/{name}")
    def review(request: Request, name: str, _: Viewer, version: int | None = None) -> Response:
        from freeze_review.page import folder_page, policy

        workflow = _workflow(service, name)
        folder = workflow.learner.folder(version) if workflow.learner else workflow.folder
        return guarded(folder_page(folder, home=link(request, "/graphs")), policy())

    @inbox.get("/graphs/{name}/progress")
    def progress(request: Request, name: str, _: Viewer) -> Response:
        if not (learner := _workflow(service, name).learner):
            raise NotFound(f"{name} is a finished graph, and does not learn.")
        return _framed(request, service, "progress.html", name=name, status=learner.status())


def _run_page(
    request: Request,
    service: Service,
    run_id: str,
    refused: Refused | None = None,
    status: int = 200,
) -> Response:
    card = Card(service, service.get(run_id))
    values: dict[str, Any] = {}
    if refused and (seen := first(refused.posted, "card")) == card.id:
        values["refused"] = refused
    elif refused:  # what was typed for one question must not fill in another
        fate = fate_of(service, seen) if seen.startswith(f"{run_id}-") else None
        values["too_late"] = fate or refused.message
    return _framed(
        *(request, service, "run.html", status),
        card=card,
        timeline=of_run(service.store, card.run),
        started_by=service.store.served.starter(run_id),
        **values,
    )


def _framed(
    request: Request, service: Service, template: str, status: int = 200, /, **values: Any
) -> Response:
    """With the bar's counts, what the person has just done, and the fate of the cards on show."""
    served, graphs = service.store.served, service.workflows.graphs()
    shown = request.headers.get("freeze-cards", "").split()[: 10 * CARDS_A_PAGE]
    counts = {"/": served.asking, "/stopped": served.stopped}
    frame = {
        "counts": {at: _count(find(graphs, MOST_COUNTED + 1)) for at, find in counts.items()},
        "workflows": service.workflows,
        "fates": {it: fate_of(service, it) for it in shown},
        "did": _done(service, request.query_params.get("did", "")),
        "refused": Refused(),
        "too_late": None,
    }
    return page(request, template, status, **frame | values)


def _done(service: Service, card_id: str) -> dict[str, Any] | None:
    """From the store, so that no link can make a page say what did not happen."""
    run_id, _, mark = card_id.partition("-")
    if not (card_id and (run := service.store.runs.having(run_id)) and service.workflows.of(run)):
        return None
    answered = (it for it in service.store.calls.questions(run.id) if it.answered_at)
    return {"run": run, "question": next((it for it in answered if str(it.number) == mark), None)}


def _count(found: list[tuple[str, str]]) -> str:
    return f"{MOST_COUNTED}+" if len(found) > MOST_COUNTED else str(len(found))


def _workflow(service: Service, name: str) -> Workflow:
    if name not in service.workflows:
        raise NotFound(f"There is no graph {name!r}.")
    return service.workflows[name]


def _graphs(service: Service, name: str) -> list[str]:
    return list(_workflow(service, name).graphs) if name else service.workflows.graphs()


async def _posted(request: Request) -> Posted:
    return parse_qs((await request.body()).decode(errors="replace"), keep_blank_values=True)

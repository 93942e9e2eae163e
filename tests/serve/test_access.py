import re

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from freeze.journal.store import Store
from freeze.limits import REQUEST_BYTES

OPEN_TO_ALL = {"/health", "/sign-in"}
# Whoever has any token may learn what is served, and sign out.
OPEN_TO_ANY_TOKEN = {"/api/graphs", "/openapi.json", "/sign-out"}


def routes_of(api):
    for route in iter_route_contexts(api.app.routes):
        for method in sorted(route.methods - {"HEAD"}):
            if route.path not in OPEN_TO_ALL:
                yield method, route.path


def roles_for(method, path):
    if path == "/mcp" or (method == "POST" and path.startswith("/api/graphs/")):
        return {"start"}
    return {"view", "approve"} if method == "GET" else {"approve"}


def test_every_route_refuses_no_token_a_wrong_one_and_the_wrong_role(api, bank, holder):
    run = api.start("a", 500)
    clients = {role: holder(api, role, role) for role in ("start", "view", "approve")}
    routes = list(routes_of(api))
    assert len(routes) > 12
    for method, path in routes:
        url = api.base_url.join(re.sub("{.*?}", "claims", path.replace("{run_id}", run["id"])))
        body = {"json": {"question": 1}} if method == "POST" else {}
        for header in ("", "Bearer", "Bearer wrong", f"Basic {clients['approve'].token}"):
            with clients["view"].stream(
                method, url, headers={"authorization": header}, **body
            ) as it:
                assert it.status_code == 401, (method, path, header)
        for role in () if path in OPEN_TO_ANY_TOKEN else clients.keys() - roles_for(method, path):
            assert clients[role].request(method, url, **body).status_code == 403, (
                method,
                path,
                role,
            )
    assert api.look(run)["status"] == "waiting" and not bank.paid


def test_a_token_that_only_starts_sees_its_own_runs(api, holder):
    shop, other = holder(api, "shop", "start"), holder(api, "other", "start")
    run = shop.start("a", 5)
    assert shop.look(run)["started_by"] == "shop"
    assert other.get(f"/api/runs/{run['id']}").status_code == 403


@pytest.mark.each_store
def test_a_token_is_stored_as_a_hash_and_ends_when_revoked(api, holder, store, stored):
    ada = holder(api, "Ada", "view")
    assert ada.get("/api/runs").is_success
    assert "Ada" in stored() and ada.token not in stored()
    with pytest.raises(ValueError, match="has a token already"):
        holder(api, "Ada", "approve")
    (opened := Store(store)).tokens.revoke("Ada")
    opened.commit()
    assert ada.get("/api/runs").status_code == 401
    assert holder(api, "Ada", "view").get("/api/runs").is_success


def test_requests_past_the_size_are_refused_whether_or_not_they_state_it(api):
    path, headers = "/api/graphs/claims/runs", {"content-type": "application/json"}
    stated = api.post(path, content=b" " * (REQUEST_BYTES + 1), headers=headers)
    assert stated.status_code == 413 and "at most 5 MB" in stated.json()["error"]
    assert (
        api.post(path, content=iter([b" " * REQUEST_BYTES, b" "]), headers=headers).status_code
        == 413
    )


def test_one_callers_flood_does_not_lock_another_out(start_server, holder):
    api = start_server(rate=3)
    strangers = [httpx.get(api.base_url.join("/api/runs")).status_code for _ in range(4)]
    assert strangers == [401, 401, 401, 429]
    *taken, last = (api.get("/api/runs") for _ in range(4))
    assert all(it.is_success for it in taken)
    assert last.status_code == 429 and 0 < int(last.headers["retry-after"]) <= 60
    assert holder(api, "Ada", "view").get("/api/runs").is_success

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import httpx
import jsonschema
import pytest
from fastapi import FastAPI
from tests.serve.conftest import CLAIMS

from freeze.errors import DefinitionError
from freeze.serve import create_app


@pytest.mark.each_store
def test_a_run_is_given_back_at_once_and_its_key_never_starts_another(api, bank):
    bank.open.clear()
    run = api.start("a", 5, wait=0)
    assert run["status"] == "running" and not bank.paid
    assert api.start("a", 5, wait=0)["id"] == run["id"]
    bank.open.set()
    record = api.look(run, wait=30)
    assert (record["status"], record["output"], record["started_by"]) == ("done", "5", "operator")
    assert [call["tool"] for call in record["calls"]] == ["pay"]
    assert api.start("a", 5)["id"] == run["id"]
    assert bank.paid == [("a", 5)]


def test_bad_requests_are_told_why_and_start_nothing(api):
    def refusal(body, name="claims"):
        reply = api.post(f"/api/graphs/{name}/runs", json=body)
        return reply.status_code, reply.json()["error"]

    good = {"claim": "a", "amount": "5", "day": "2025-03-04"}
    for body, status, words in [
        ({"inputs": good | {"amount": "five"}}, 422, "'amount'"),
        ({"inputs": {"claim": "a"}}, 422, "amount"),
        ({"input": good}, 422, "input"),
        ({"inputs": good, "key": "a\nb"}, 422, "control characters"),
    ]:
        assert refusal(body)[0] == status and words in refusal(body)[1]
    assert refusal({"inputs": good}, "claim") == (
        404,
        "There is no graph 'claim'. These are: claims.",
    )
    assert api.get("/api/runs/none").status_code == 404
    assert api.get("/api/runs").json() == {"runs": [], "more": False}
    api.start("a", 5)
    assert "had other inputs" in refusal({"inputs": good | {"amount": "6"}, "key": "a"})[1]


def test_a_json_number_is_paid_as_it_was_written(api, bank):
    body = '{"inputs": {"claim": "a", "amount": 19.99, "day": "2025-03-04"}}'
    headers = {"content-type": "application/json"}
    reply = api.post("/api/graphs/claims/runs?wait=30", content=body, headers=headers)
    assert reply.json()["status"] == "done", reply.text
    long = body.replace("19.99", "0.123456789012345678901")
    api.post("/api/graphs/claims/runs?wait=30", content=long, headers=headers)
    odd = api.post("/api/graphs/claims/runs", content=body.replace("19.99", "NaN"), headers=headers)
    assert odd.status_code == 422 and "NaN is not a finite number" in odd.json()["error"]
    assert [str(amount) for _, amount in bank.paid] == ["19.99", "0.123456789012345678901"]


def test_a_date_within_a_list_of_records_is_read_as_one(start_server, bank, store, tmp_path):
    folder = shutil.copytree(CLAIMS, tmp_path / "claims")
    line = "from typing import TypedDict\nclass Line(TypedDict):\n    day: date\n"
    state = (folder / "state.py").read_text().replace("claim: str", "claim: list[Line]")
    (folder / "state.py").write_text(state.replace("class Inputs", f"{line}class Inputs"))
    settle = "def settle(state, tools): return {'output': state.claim[0]['day'].day}"
    (folder / "nodes.py").write_text(settle)
    api = start_server(bank.graph(store, folder))
    assert api.start([{"day": "2025-01-02"}], 5, key=None)["output"] == 2


def test_no_folders_name_leads_a_request_to_another_graph(start_server, bank, store, tmp_path):
    with pytest.raises(DefinitionError, match="braces"):
        start_server(bank.graph(store, shutil.copytree(CLAIMS, tmp_path / "{name}")))
    api = start_server(bank.graph(store, shutil.copytree(CLAIMS, tmp_path / "été #1")))
    [path] = (it for it in api.get("/openapi.json").json()["paths"] if "/graphs/" in it)
    assert "'claim' is missing" in api.post(path, json={}).json()["error"]


@pytest.mark.each_store
def test_each_kind_of_question_is_answered_in_the_name_of_the_token(api, bank, holder):
    ada = holder(api, "Ada", "approve")
    large, refused, odd, lost, off = map(
        api.start, ["large", "refused", "odd", "lost", "off"], [500, 600, -1, 7, 700]
    )
    assert ada.act("approve", large).json()["status"] == "done"
    assert (
        ada.act("reject", refused, reason="Twice claimed.")
        .json()["reason"]
        .endswith("rejected by Ada: Twice claimed.")
    )
    assert ada.act("answer", odd, answer={"pay": "perhaps"}).status_code == 422
    assert ada.act("approve", odd).status_code == 409
    assert ada.act("answer", odd, answer={"pay": False}).json()["output"] == 0
    assert lost["status"] == "in_doubt"
    settled = ada.act("answer", lost, answer={"happened": True, "result": "Paid."})
    assert settled.json()["status"] == "done"
    assert ada.act("cancel", off).json()["status"] == "cancelled"
    assert bank.paid == [("lost", 7), ("large", 500)]
    for run in (large, refused, odd, lost, off):
        assert [it["answered_by"] for it in api.look(run)["questions"]] == ["Ada"]


def test_an_edited_call_is_checked_and_made_and_both_values_are_on_the_record(api, bank):
    run = api.start("a", 500)
    assert api.act("approve", run, arguments={"amount": "lots"}).status_code == 422
    waits = api.act("approve", run, arguments={"amount": "80.10"}).json()
    assert bank.paid == [("a", Decimal("80.10"))]
    assert api.act("answer", waits, answer={"answer": "80.10"}).json()["output"] == "80.10"
    asked = api.look(run)["questions"][0]
    assert (asked["arguments"]["amount"], asked["edits"]) == ("500", {"amount": "80.10"})


def test_an_answer_reaches_its_own_question_or_none(api, bank):
    run = api.start("lost", 500)
    assert api.act("approve", run, question=2).status_code == 409
    assert api.act("approve", run, argumnts={"amount": "5"}).status_code == 422
    assert not bank.paid
    assert api.act("approve", run).json()["question"]["number"] == 2
    for verb, fields in [("answer", {"answer": {"happened": False}}), ("cancel", {})]:
        late = api.act(verb, run, **fields)
        assert late.status_code == 409 and "already approved by operator" in late.json()["error"]
    assert bank.paid == [("lost", 500)]


@pytest.mark.each_store
def test_of_two_approvers_at_once_one_is_told_of_the_other(start_server, bank, holder):
    one, other = start_server(), start_server()
    ada, bo = holder(one, "Ada", "approve"), holder(one, "Bo", "approve")
    elsewhere = holder(other, "Cy", "approve")
    for number, rival in enumerate([bo, elsewhere] * 2):
        run = one.start(f"claim {number}", 500)
        with ThreadPoolExecutor() as threads:
            yes, no = threads.map(
                lambda it, run=run: it[0].act(it[1], run), [(ada, "approve"), (rival, "reject")]
            )
        assert sorted([yes.status_code, no.status_code]) == [200, 409]
        assert ((f"claim {number}", 500) in bank.paid) == yes.is_success


def test_an_approval_is_acknowledged_while_its_call_is_still_at_work(api, bank):
    run = api.start("a", 500)
    bank.open.clear()
    reply = api.post(f"/api/runs/{run['id']}/approve?wait=0", json={"question": 1})
    assert reply.json()["status"] == "running"
    assert api.act("approve", run).status_code == 409
    bank.open.set()
    assert api.look(run, wait=30)["status"] == "done"


def test_a_cancel_stops_a_run_between_two_calls(start_server, bank, store, tmp_path, until):
    folder = shutil.copytree(CLAIMS, tmp_path / "claims")
    code = (folder / "nodes.py").read_text()
    (folder / "nodes.py").write_text(code.replace("tools.pay", "for _ in range(3): tools.pay"))
    api = start_server(bank.graph(store, folder), slots=1)
    bank.open.clear()
    run, in_line = api.start("a", 5, wait=0), api.start("b", 5, wait=0)
    until(lambda: api.look(run)["calls"])
    assert api.post(f"/api/runs/{in_line['id']}/cancel?wait=300").json()["status"] == "cancelled"
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(api.post, f"/api/runs/{run['id']}/cancel")
        until(api.app.state.service._dispatcher.carrier._halts[run["id"]].is_set)
        bank.open.set()
    assert reply.result().json()["status"] == "cancelled"
    assert bank.paid == [("a", 5)]


@pytest.mark.each_store
def test_a_run_that_hangs_on_one_server_holds_no_slot_of_another(api, start_server, bank, until):
    bank.open.clear()
    run = api.start("a", 5, wait=0)
    until(lambda: api.look(run)["calls"])
    assert start_server(slots=1).start("b", 500, wait=10)["status"] == "waiting"
    bank.open.set()
    assert api.look(run, wait=30)["status"] == "done" and bank.paid == [("a", 5)]


def test_progress_is_streamed_until_the_run_stops(api, bank):
    bank.open.clear()
    events = []
    with api.stream("GET", f"/api/runs/{api.start('a', 5, wait=0)['id']}/events") as stream:
        for line in stream.iter_lines():
            if line.startswith("data:"):
                events.append(json.loads(line[5:]))
                bank.open.set()
    assert [it.get("status") or it["result"] for it in events] == ["running", "Paid.", "done"]


@pytest.mark.each_store
def test_runs_are_filtered_searched_and_paged(api):
    claims = ["Zoë 100%", "Zoe 1000", "x" * 300 + " needle", "plain"]
    for number, claim in enumerate(claims):
        api.start(claim, 500 if number % 2 else 5, key=str(number))

    def keys(**filters):
        return "".join(run["key"] for run in api.get("/api/runs", params=filters).json()["runs"])

    assert (keys(), keys(status="waiting"), keys(key="2")) == ("3210", "31", "2")
    assert [keys(search=it) for it in ("zoë", "100%", "NEEDLE", "_", "'")] == [
        "0",
        "0",
        "2",
        "",
        "",
    ]
    page = api.get("/api/runs", params={"limit": 3}).json()
    assert page["more"] and keys(before=page["runs"][-1]["id"]) == "0"


def test_runs_of_graphs_that_are_not_served_stay_out_of_reach(api, bank, store, tmp_path):
    served = api.app.state.service.workflows["claims"].folder
    private = bank.graph(store, shutil.copytree(served, tmp_path / "private"))
    run = private.run({"claim": "a", "amount": "500", "day": "2025-03-04"})
    assert api.get("/api/runs").json()["runs"] == []
    assert api.post(f"/api/runs/{run.id}/approve", json={"question": 1}).status_code == 404
    assert not bank.paid


def test_the_description_has_each_graphs_inputs_and_fits_the_replies(api):
    description = api.get("/openapi.json").json()
    assert description["openapi"].startswith("3.1") and "itemSchema" not in str(description)
    start = description["paths"]["/api/graphs/claims/runs"]["post"]

    def check(value, part):
        schema = part["content"]["application/json"]["schema"]
        jsonschema.validate(value, schema | {"components": description["components"]})

    check({"inputs": {"claim": "a", "amount": "5", "day": "2025-03-04"}}, start["requestBody"])
    with pytest.raises(jsonschema.ValidationError, match="'amount' is a required"):
        check({"inputs": {"claim": "a", "day": "2025-03-04"}}, start["requestBody"])
    check(api.start("a", 500), start["responses"]["200"])


def test_it_works_when_mounted_in_another_application(bank, store, listen):
    (own := FastAPI()).mount("/flows", create_app([bank.graph(store)], token="t"))
    inputs = {"claim": "a", "amount": "5", "day": "2025-03-04"}
    with httpx.Client(base_url=f"{listen(own)}/flows") as client:
        assert client.get("/health").is_success
        assert client.get("/api/runs").status_code == 401
        client.headers["authorization"] = "Bearer t"
        reply = client.post("/api/graphs/claims/runs?wait=30", json={"inputs": inputs})
    assert reply.json()["status"] == "done"

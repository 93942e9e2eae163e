import pytest
from fastapi import FastAPI, Request, Response
from standardwebhooks import Webhook

from freeze.errors import DefinitionError
from freeze.journal.store import Store
from freeze.serve.webhook import Webhook as Sender

SECRET = "whsec_" + "c2VjcmV0" * 5


@pytest.fixture
def receiver(listen, monkeypatch):
    """It verifies each message, and keeps those that it takes."""
    monkeypatch.setenv("FREEZE_WEBHOOK_SECRET", SECRET)
    app = FastAPI()
    app.is_down, app.ids, app.taken = False, [], []

    @app.post("/")
    async def hear(request: Request):
        message = Webhook(SECRET).verify(await request.body(), dict(request.headers))
        app.ids.append(request.headers["webhook-id"])
        if app.is_down:
            return Response(status_code=503)
        app.taken.append(message)
        return Response()

    app.url = listen(app)
    return app


@pytest.mark.each_store
def test_a_wait_and_an_end_are_each_announced_without_the_runs_data(receiver, start_server, until):
    api = start_server(webhook=receiver.url)
    run = api.start("private matter", 500, key="k")
    until(lambda: receiver.taken)
    api.act("approve", run)
    until(lambda: len(receiver.taken) == 2)
    waits, ends = receiver.taken
    assert (waits["type"], waits["data"]["question"]["number"]) == ("run.waiting", 1)
    assert (ends["type"], ends["data"]["id"], ends["data"]["status"]) == (
        "run.ended",
        run["id"],
        "done",
    )
    assert "private" not in str(receiver.taken)


def test_a_message_that_was_not_taken_is_sent_by_the_next_server(receiver, start_server, until):
    receiver.is_down = True
    first = start_server(webhook=receiver.url)
    first.start("a", 5)
    until(lambda: receiver.ids)
    first.app.state.service.stop()
    receiver.is_down = False
    start_server(webhook=receiver.url)
    until(lambda: receiver.taken)
    assert len(set(receiver.ids)) == 1


def test_a_receiver_that_is_down_gets_one_try_at_a_time_and_then_all(receiver, bank, store, until):
    graph, hook, opened = bank.graph(store), Sender(receiver.url, SECRET), Store(store)
    for claim in "abcde":
        run = graph.run({"claim": claim, "amount": "500", "day": "2025-03-04"})
        opened.served.enter(run.id, None, announce=True)
    receiver.is_down = True
    hook.announce(opened, lambda: ["claims"])
    assert len(receiver.ids) == 1
    receiver.is_down = False
    until(lambda: hook.announce(opened, lambda: ["claims"]) or len(receiver.taken) == 5)
    assert receiver.ids[-1] == receiver.ids[0]  # so that one bad message holds up no other

    graph.resume(run)  # it still waits, which is no news
    hook.announce(opened, lambda: ["claims"])
    assert len(set(receiver.ids)) == 5


def test_there_is_no_unsigned_webhook(start_server, monkeypatch):
    monkeypatch.setenv("FREEZE_WEBHOOK_SECRET", "short")
    with pytest.raises(DefinitionError, match="FREEZE_WEBHOOK_SECRET"):
        start_server(webhook="http://127.0.0.1:1/")

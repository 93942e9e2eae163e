"""The inbox in a real browser. A test also fails on an error of a script or a load from afar."""

import re
import shutil
from datetime import date
from decimal import Decimal

import httpx
import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from tests.learning.worlds import Meters
from tests.serve.conftest import CLAIMS, TOKEN, Client

import freeze
from freeze.journal.store import Store
from freeze.serve import create_app

HOSTILE = """</textarea></title>"'><img src=x onerror="document.title='hit'"><u>{{7*7}}"""
HOSTILE_TOOLS = """
class Tools:
    def look_up(self, claim) -> dict: ...
    def send(self, text, details) -> str: ...
"""
HOSTILE_NODES = f"""
from freeze.runtime import Answer, decide

class Verdict(Answer):
    route: str
    note: str
    parts: list[dict[str, str]]

def settle(state, tools):
    read = tools.look_up(state.claim)
    said = decide(Verdict, {HOSTILE!r}, evidence=read, options={{"route": [state.claim, "other"]}})
    tools.send(text=said.note, details=read)
    return {{"output": state.amount}}
"""


@pytest.fixture
def visit(browser, running):
    """Gives a page of a browser of its own, signed in through the link if there is a token."""
    faults = []

    def visit(api, token=TOKEN, **options):
        root = str(api.base_url).rstrip("/")
        context = browser.new_context(base_url=f"{root}/", **options)
        running.callback(context.close)
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
        page.on("request", lambda it: "//127.0.0.1:" in it.url or faults.append(it.url))
        if token:
            page.goto(f"sign-in#token={token}", wait_until="commit")
            page.wait_for_url(f"{root}/")
        return page

    yield visit
    assert faults == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def send(page, name, within=None):
    with page.expect_navigation() as navigation:
        button(within or page, name).click()
    return navigation.value.status


def card(page, run):
    return page.locator(f'.ask[id^="{run["id"]}"]').last


def posted(run, action, **fields):
    return {"card": f"{run['id']}-{run['question']['number']}", "do": action} | fields


def test_signing_in_leads_back_to_the_place_under_a_mounted_path(bank, store, listen, visit):
    outer = FastAPI()
    outer.mount("/tools/freeze", create_app([bank.graph(store)], token=TOKEN))
    with Client(base_url=f"{listen(outer)}/tools/freeze", timeout=60) as api:
        api.headers["authorization"] = f"Bearer {TOKEN}"
        api.start("a", 500)
        page = visit(api, token=None)
        assert page.goto("runs?status=waiting").status == 401
        page.get_by_label("Token").fill("wrong")
        assert send(page, "Sign in") == 401 and "wrong" in page.inner_text("[role=alert]")
        page.get_by_label("Token").fill(f" {TOKEN} ")
        send(page, "Sign in")
        assert page.url == f"{api.base_url}runs?status=waiting"
        page.get_by_role("link", name="a", exact=True).click()
        send(page, "Approve")
        assert bank.paid == [("a", 500)] and page.url.startswith(f"{api.base_url}runs/")
        [cookie] = page.context.cookies()
        send(page, "Sign out")
        page.context.add_cookies([cookie])
        assert page.goto("./").status == 401


def test_a_run_goes_through_a_decision_an_edit_and_its_final_answer(
    bank, store, start_server, visit
):
    api = start_server(freeze.load(CLAIMS, [freeze.tool(bank.pay, approve=True)], store=store))
    run, page = api.start("a", -500), visit(api, viewport={"width": 360, "height": 700})
    assert send(page, "Answer") == 422 and "first" in page.inner_text("[role=alert]")
    page.get_by_label("Yes").check()
    send(page, "Answer")
    assert "Pay a claim." in page.inner_text(".ask")
    button(page, "Edit…").click()
    assert not button(page, "Approve").is_visible()
    page.get_by_label("claim").fill("b\nc")
    page.get_by_label("amount").fill("1.250")
    assert send(page, "Approve with changes") == 422
    assert "Write 1250 or 1.25" in page.inner_text(".fault") and not bank.paid
    assert page.get_by_label("claim").input_value() == "b\nc"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_label("amount").fill(exact := "12345678901234567890.10")
    send(page, "Approve with changes")
    assert bank.paid == [("b\nc", Decimal(exact))]
    assert re.search(rf"amount\s+-500\s+{exact}", page.inner_text(".edits"))
    assert send(page, "Finish with this answer") == 422  # the outdated one is not offered
    page.get_by_label("answer", exact=True).fill(exact)
    send(page, "Finish with this answer")
    ended = api.look(run, wait=30)
    assert (ended["status"], ended["output"]) == ("done", exact)
    assert ended["questions"][1]["edits"].keys() == {"claim", "amount"}


def test_approving_rejecting_settling_cancelling_and_trying_again(api, bank, store, visit):
    runs = [api.start(*it) for it in (("a", 500), ("b", 600), ("lost", 5), ("c", 700), ("d", 5))]
    first, second, lost, third, broken = runs
    (opened := Store(store)).runs.set_status(broken["id"], "failed", reason="The disk was full.")
    opened.commit()
    page = visit(api)
    shown = [it.get_attribute("id").partition("-")[0] for it in page.locator(".ask").all()]
    assert shown == [it["id"] for it in runs[:4]]
    assert "if amount > 100" in card(page, first).inner_text()
    send(page, "Approve", card(page, first))
    assert "Approved by operator" in page.inner_text(".notice")

    page.goto("./")
    button(card(page, second), "Reject…").focus()
    page.keyboard.press("Enter")
    page.keyboard.type("Too much.")
    page.keyboard.press("Tab")
    page.wait_for_selector(":focus:not([aria-disabled])")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert api.look(second)["reason"].endswith("rejected by operator: Too much.")

    card(page, lost).get_by_label("It happened").check()
    card(page, lost).get_by_label("would have returned").fill("Paid by hand.")
    send(page, "Settle")
    assert api.look(lost, wait=30)["calls"][0]["result"] == "Paid by hand."

    page.goto("./")
    button(page, "Cancel the run…").click()
    send(page, "Cancel the run")
    page.get_by_role("link", name="Stopped 1").click()
    assert "The disk was full." in card(page, broken).inner_text()
    send(page, "Try again")
    statuses = [api.look(it, wait=30)["status"] for it in (first, lost, third, broken)]
    assert statuses == ["done", "done", "cancelled", "done"]
    assert sorted(claim for claim, _ in bank.paid) == ["a", "d", "lost"]


def test_of_two_approvers_one_is_told_of_the_other(api, bank, holder, visit):
    run = api.start("a", 500)
    ada, bo = (visit(api, holder(api, name, "approve").token) for name in ("Ada", "Bo"))
    held = []
    for page in (ada, bo):  # both have clicked before either request arrives
        page.route(f"**/runs/{run['id']}", lambda route: held.append(route))
        button(page, "Approve").click(no_wait_after=True)
    while len(held) < 2:
        ada.context.cookies()
    for route in held:
        route.continue_()
    notices = [page.inner_text(".notice") for page in (ada, bo)]
    [asked] = api.look(run, wait=30)["questions"]
    assert all(f"Approved by {asked['answered_by']}" in it for it in notices)
    assert ["not taken" in it for it in notices] == [
        it != asked["answered_by"] for it in ("Ada", "Bo")
    ]
    assert bank.paid == [("a", 500)]


def test_an_answer_from_elsewhere_moves_nothing_and_loses_nothing(api, bank, visit):
    first, second = api.start("a", 500), api.start("b", 600)
    page = visit(api)
    button(card(page, second), "Reject…").click()
    page.keyboard.type("Half a thou")
    places = [card(page, it).bounding_box() for it in (first, second)]
    api.act("approve", first, arguments={"amount": "400"})  # which makes it ask again
    page.wait_for_selector(f'[id="{first["id"]}-2"]')
    answered = page.locator(".ask").first
    assert answered.locator(".fate").inner_text() == "Approved by operator."
    assert button(answered, "Approve").is_disabled()
    assert [it.bounding_box() for it in (answered, card(page, second))] == places
    page.keyboard.type("sand.")
    assert card(page, second).get_by_label("Reason").input_value() == "Half a thousand."
    late = api.post(f"/runs/{first['id']}", data=posted(first, "answer", **{"f.0": "777.5"}))
    assert late.status_code == 409 and "777.5" not in late.text
    assert api.look(first)["status"] == "waiting" and bank.paid == [("a", 400)]


def test_hostile_text_stays_text_in_every_field(store, start_server, holder, visit, tmp_path):
    def look_up(claim: str) -> dict:
        return {HOSTILE: HOSTILE}

    def send_on(text: str, details: dict) -> str:
        sent.append((text, details))
        raise ConnectionResetError(HOSTILE)

    sent, send_on.__doc__, send_on.__name__ = [], HOSTILE, "send"
    folder = shutil.copytree(CLAIMS, tmp_path / "claims")
    (folder / "nodes.py").write_text(HOSTILE_NODES)
    (folder / "tools.py").write_text(HOSTILE_TOOLS)
    tools = [freeze.tool(look_up, "read"), freeze.tool(send_on, approve=True)]
    api = start_server(freeze.load(folder, tools, store=store))
    run = api.start(HOSTILE, 5)
    page = visit(api, holder(api, HOSTILE, "approve").token)

    def check(times):
        assert page.locator("main").text_content().count(HOSTILE) >= times
        assert page.locator("img, u").count() == 0 and page.locator("script").count() == 1
        assert page.title() != "hit"

    check(6)
    page.get_by_label("note").fill(HOSTILE)
    assert send(page, "Answer") == 422
    check(7)
    page.get_by_role("radio").first.check()
    page.get_by_text("Add one").first.click()
    page.get_by_label("parts 1").fill('{"a": "b"}')
    send(page, "Answer")
    check(8)
    button(page, "Edit…").click()
    page.get_by_role("textbox", name=HOSTILE).fill(f"\n{HOSTILE}\u202e")
    send(page, "Approve with changes")
    assert sent == [(HOSTILE, {HOSTILE: f"\n{HOSTILE}\u202e"})]
    assert "\u202e" not in page.content()
    check(10)
    page.goto("./")
    check(6)
    page.goto("runs")
    page.get_by_role("searchbox").fill(HOSTILE)
    send(page, "Search")
    assert page.get_by_role("searchbox").input_value() == HOSTILE
    assert page.locator(f'a[href$="{run["id"]}"]').count() == 1
    check(0)
    assert page.goto(str(httpx.URL("./", params={"graph": "<img src=x><u>"}))).status == 404
    check(0)


def test_another_site_can_neither_post_nor_frame(api, bank, listen, visit):
    run, other = api.start("a", 500), FastAPI()
    target = api.base_url.join(f"/runs/{run['id']}")
    fields = "".join(f'<input name={k} value="{v}">' for k, v in posted(run, "approve").items())
    html = f'<iframe src="{target}"></iframe><form method=post action="{target}">{fields}<button>Go'
    other.get("/")(lambda: HTMLResponse(html))
    page = visit(api).context.new_page()  # the browser's refusal to frame is no fault here
    page.goto(listen(other))
    assert page.frames[1].locator(".ask").count() == 0
    assert send(page, "Go") == 403 and "own pages" in page.inner_text("[role=alert]")
    assert api.look(run)["status"] == "waiting" and not bank.paid


def test_pages_are_guarded_and_a_viewer_gets_no_buttons(api, holder):
    run, viewer = api.start("a", 500), holder(api, "Vi", "view")
    for path, status in (("/", 200), (f"/runs/{run['id']}", 200), ("/runs/none", 404)):
        reply = viewer.get(path)
        assert reply.status_code == status and reply.headers["cache-control"] == "no-store"
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert 'name="do"' not in reply.text
    assert 'name="do"' in api.get("/").text
    for back in ("//example.com", "/\\example.com", "https://example.com", "/\t/example.com"):
        form = {"token": TOKEN, "back": back}
        where = api.post("/sign-in", data=form).headers["location"]
        assert re.match(r"/[\w%]", where)


@pytest.mark.each_store
def test_what_waits_is_paged_oldest_first(api):
    ids = [api.start(f"c{number}", 500)["id"] for number in range(12)]
    first = api.get("/").text
    api.post(f"/api/runs/{ids[0]}/reject", json={"question": 1})  # which must not shift a page
    second = api.get(re.search(r'rel="next" href="(.*?)"', first)[1]).text
    assert re.findall(r'<article .*? id="(\w+)-', first + second) == ids


def test_a_learning_task_shows_its_progress_and_its_graph(store, start_server, visit, tmp_path):
    world = Meters(tmp_path)
    with freeze.learn(world.task, world, store, name="meters", explore=3) as learner:
        page = visit(start_server(learner))
        page.get_by_role("link", name="Graphs").click()
        page.get_by_role("link", name="Its progress").click()
        page.get_by_role("link", name="See its runs").focus()
        for number in range(1, 4):
            learner.run({"number": number})
    review = page.get_by_role("link", name="Review version 1")
    review.wait_for()
    assert page.locator(".plot svg").is_visible() and page.inner_text(":focus") == "See its runs."
    review.click()
    page.get_by_role("heading", name="Risks").wait_for()
    page.get_by_role("link", name="← Graphs").click()
    page.get_by_role("link", name="Its runs").click()
    page.wait_for_url("**/runs?graph=meters")
    assert page.locator(".runs tbody tr").count() == 3


def test_an_agents_call_is_approved_and_then_taken_back(store, start_server):
    class Agent:
        def complete(self, messages, *, schema=None):
            return freeze.Reply("```python\nfinal_answer(book(room))\n```")

    def book(room: str) -> str:
        """Book a room."""
        booked.append(room)
        return "Booked."

    booked = []
    tool = freeze.tool(book, approve=True, undo=lambda room: booked.remove(room))
    with freeze.learn(freeze.Task("Book {room}.", [tool]), Agent(), store, name="rooms") as learner:
        api, run = start_server(learner), learner.run({"room": "blue"})
        assert "Book a room." in api.get("/").text
        api.post(address := f"/runs/{run.id}", data={"card": f"{run.id}-1", "do": "approve"})
        assert api.look(vars(run), wait=30)["status"] == "done" and booked == ["blue"]
        assert "Take back its writes" in api.get(address).text
        api.post(address, data={"card": f"{run.id}-ended", "do": "cancel", "undo": ""})
        assert api.look(vars(run), wait=30)["status"] == "undone" and not booked


def test_a_hand_offs_call_says_that_the_agent_took_over_and_why(store, start_server):
    def pay(claim: str, amount: Decimal, day: date) -> str:
        """Pay a claim."""
        raise freeze.Refused("The account is closed.")

    tool = freeze.tool(pay, approve=lambda amount: amount > 100)
    model = freeze.ScriptedModel(["```python\npay('other', 500, day)\n```"])
    api = start_server(freeze.load(CLAIMS, [tool], model=model, store=store))
    assert api.start("mine", 5)["status"] == "waiting"
    page = " ".join(api.get("/").text.split())
    assert "An agent makes this call" in page
    assert "The account is closed." in page.partition("Why the agent took over")[2][:400]

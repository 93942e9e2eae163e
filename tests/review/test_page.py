"""The page in a real browser. Every test also fails on a console error or a network request."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest
from tests.review import counter

import freeze
from freeze.runtime import Manifest
from freeze.testing import Call, Recording
from freeze.trace import Judgement
from freeze.web.timeline import of_trace

PANEL = ".panel:visible"


@pytest.fixture
def review(browser, command, tmp_path):
    """Opens the page that `freeze review` writes for these words."""
    context = browser.new_context(offline=True, viewport={"width": 1400, "height": 900})
    context.set_default_timeout(90_000)
    page, faults, address = context.new_page(), [], (tmp_path / "review.html").as_uri()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url == address or faults.append(request.url))

    def open_page(*words):
        command("review", *words)
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert faults == []


def shape(page, words):
    return page.locator("[data-node]", has_text=words)


def assert_no_markup_came_alive(page):
    assert page.locator("img, u, b:text-is('claim'), main i:not(:empty)").count() == 0
    assert page.locator("script").count() == 1
    assert "hit" not in page.title()


def test_choosing_a_node_shows_its_code_beside_the_agents_lines(review, compiled):
    page = review(compiled)
    assert page.locator("main section").first.locator("li").first.inner_text().startswith("high")
    shape(page, "may need approval").click()
    assert "tools.escalate(" in page.inner_text(f"{PANEL} .row.write")
    assert sorted(page.locator(f"{PANEL} [data-run]").all_inner_texts()) == ["C-57", "C-69"]
    page.click("#risks a >> nth=0")
    assert "tools.refund(" in page.inner_text(f"{PANEL} .row.write")
    for claim, (customer, _, _, cause) in list(counter.CLAIMS.items())[:2]:
        page.click(f"{PANEL} button:text-is('{claim}')")
        shown = page.locator(f"{PANEL} [data-of-run]:visible")
        assert f"'{cause}', 'till 7')" in shown.locator(".row.same").inner_text()
        assert customer in shown.inner_text()
    assert "taken" not in shape(page, "may need approval").get_attribute("class")
    assert "taken" in shape(page, "ASKS A MODEL").get_attribute("class")


def test_the_keyboard_reaches_every_node_and_run(review, compiled):
    page = review(compiled)
    page.focus("#chooser")
    page.keyboard.press("Tab")
    seen = []
    for _ in range(page.locator("[data-node]").count()):
        seen.append(page.inner_text(f"{PANEL} h3"))
        assert page.get_attribute(":focus", "aria-label").startswith(f"{seen[-1]}:")
        page.keyboard.press("ArrowDown")
    assert seen == page.locator("#chooser option").all_inner_texts()
    claims = set()
    for _ in counter.CLAIMS:
        page.keyboard.press("ArrowRight")
        claims.add(page.inner_text(f"{PANEL} [aria-pressed=true]"))
    assert claims == set(counter.CLAIMS)


def test_hostile_text_in_names_and_results_stays_text(review, claims):
    name = '"><img src=x onerror=alert(1)>'
    first = claims.read().nodes[0].name
    for file in ("graph.py", *(f"evidence/{one.name}" for one in claims.folder.glob("evidence/*"))):
        claims.edit(file, f'"{first}"', json.dumps(name))
    page = review(claims.folder.rename(claims.folder.with_name("<img src=y>")))
    shape(page, name).click()
    page.click(f"{PANEL} button:text-is('C-11')")
    text = page.inner_text("main")
    assert page.inner_text(f"{PANEL} h3") == name
    assert page.inner_text("h1") == "<img src=y> not promoted"
    assert "Settle <b>claim</b>" in text and "# </code><script>" in text
    assert "</script><img src=x" in text and "{{ 7*7 }} `x` \\u202e" in text
    assert "onerror=\"document.title='hit'\"" in text  # with no escapes
    assert_no_markup_came_alive(page)


def test_it_follows_the_colour_scheme_and_fits_a_narrow_screen(review, compiled):
    page = review(compiled)

    def is_light(selector, style):
        colour = page.locator(selector).first.evaluate(f"one => getComputedStyle(one).{style}")
        return int(colour.removeprefix("rgb(").partition(",")[0]) > 128

    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert is_light("body", "backgroundColor") == (scheme == "light")
        assert is_light("[data-node] > path", "fill") == (scheme == "light")
        assert is_light("[data-node] text", "fill") == (scheme == "dark")
    page.click("#theme")
    assert is_light("body", "backgroundColor")
    page.set_viewport_size({"width": 340, "height": 640})
    shape(page, "ASKS A MODEL").click()
    assert 0 < page.locator(f"{PANEL} h3").bounding_box()["y"] < 640
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    links = (one.bounding_box() for one in page.locator("nav a").all())
    assert all(box["x"] + box["width"] <= 340 for box in links)


def test_a_doubled_amount_leads_to_its_line_and_to_what_the_runs_come_to(review, claims):
    [call] = [one for _, one in claims.read().writes if one.tool == "refund"]
    [amount] = [one.code for one in call.arguments if one.name == "amount"]
    page = review(claims.edit("nodes.py", f"={amount},", f"={amount} * 2,").folder)
    first = page.locator("#risks li").first
    assert first.inner_text().split()[:5] == ["high", "The", "amount", "for", "refund"]
    first.locator("a").click()
    was, now = (page.locator(f".edit:focus .{side}") for side in ("gone", "edited"))
    assert now.locator("mark").inner_text().strip() == "* 2"
    assert was.inner_text() == now.inner_text().replace(" * 2", "")
    assert was.bounding_box()["y"] == now.bounding_box()["y"] < 900
    assert page.locator("#evidence .tag:text-is('differs')").count() == 4
    assert "24 as the amount, where the run gave 12" in page.inner_text("#evidence")
    card = page.inner_text("#writes .card:has(.now)")
    assert "Pay a customer back." in card and "Nobody is asked first" in card
    assert "2 of 6 recorded runs would wait" in page.inner_text("#approvals")


def test_the_address_holds_the_place_through_back_and_reload(review, compiled):
    page = review(compiled)

    def place():
        return page.inner_text(f"{PANEL} h3"), page.inner_text(f"{PANEL} [aria-pressed=true]")

    places = [place()]
    for step in (
        shape(page, "may need approval"),
        page.locator(f"{PANEL} button[aria-pressed=false]").first,
        shape(page, "ASKS A MODEL"),
    ):
        step.click()
        places.append(place())
    page.click("#theme")
    page.click("nav >> text=Evidence")
    page.reload()
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"
    assert 0 <= page.locator("#evidence").bounding_box()["y"] < 450
    for earlier in reversed(places):
        page.go_back()
        page.wait_for_selector(f"{PANEL} [aria-pressed=true]:text-is('{earlier[1]}')")
        assert place() == earlier
    assert len(set(places)) == 4


def test_long_and_right_to_left_text_is_whole_and_in_order_on_a_phone(review, traces):
    long, hebrew = 'She said "no".\\ ' * 900 + "THE END", "\u05e9\u05dc\u05d5\u05dd!"
    trace = traces["C-11"]
    step = replace(trace.steps[0], code=f'greet("{hebrew}", "\u05d0", 1)')
    inputs = {"long": long, "rows": [{"n": n} for n in range(300)], "name": hebrew}
    page = review(replace(trace, inputs=inputs, steps=(step,)).save("traces"))
    page.set_viewport_size({"width": 340, "height": 640})
    for folded in page.locator("summary").all():
        folded.click()
    assert long in page.inner_text("main") and page.locator(".grid td").count() == 300
    assert page.locator(f".text:text-is('{hebrew}')").evaluate("it => it.matches(':dir(rtl)')")
    first, second = (one.bounding_box() for one in page.locator(".row bdi").all())
    assert first["x"] < second["x"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_trace_is_a_timeline(review, traces, tmp_path):
    page = review(traces["C-11"].save("traces"))
    titles = page.locator(".timeline h3").all_inner_texts()
    assert titles == ["Inputs", "Step 1", "Step 2", "Answer done"]
    step = page.inner_text(".timeline .wrote")
    assert all(part in step for part in ("<i>this</i>", "ann@example.com", "<u>so</u>", "Refunded"))
    assert_no_markup_came_alive(page)
    assert (tmp_path / "review.html").stat().st_mode & 0o077 == 0


def test_a_timeline_has_the_agents_judgements_where_it_made_them(traces):
    trace = traces["C-11"]
    judged = replace(trace.steps[1], judgements=(Judgement("Why?", None, {}, "ill", after=0),))
    (moment,) = of_trace(replace(trace, steps=(judged,))).moments
    assert [(deed.kind, deed.call.result) for deed in moment.deeds] == [
        ("decision", "ill"),
        ("write", "Refunded."),
    ]


def test_a_stored_run_is_a_timeline_with_its_approvals_and_hand_off(review, compiled, claims):
    agent = counter.model("refund('gus@example.com', 8, 'strike', 'till 7')", "escalate(claim)")
    graph = freeze.load(compiled, counter.TOOLS, agent)
    page = review(graph.approve(graph.run({"claim": "C-57"}).id, by="<u>Ann</u>").id)
    nodes = [node.name for node in claims.read().nodes if node.always or "escalate" in node.name]
    assert page.locator(".timeline h3 code").all_inner_texts() == nodes
    assert page.locator("[data-node].taken").count() == len(nodes)
    shape(page, "may need approval").click()
    assert "Approved by <u>Ann</u>" in page.inner_text(".timeline li:focus")
    assert_no_markup_came_alive(page)
    page = review(graph.run({"claim": "C-99"}).id)
    assert page.locator(".timeline h3").all_inner_texts()[2:] == [
        "Handed to the agent",
        "The agent's step 1",
        "The agent's step 2",
        "Where it stands waiting",
    ]
    assert "It has not been made" in page.locator(".timeline .wrote").last.inner_text()


def test_a_graph_of_a_hundred_nodes_stays_usable(review, sample):
    page = review(lengthened(sample, 100))
    assert page.locator("[data-node]").count() == 100
    page.select_option("#chooser", label="shelve_87")
    assert "shelf 87" in page.inner_text(f"{PANEL} .row.write")
    assert "shelf 87" in page.inner_text(f"{PANEL} .row.same:visible")
    node, view = shape(page, "shelve_87").bounding_box(), page.locator(".canvas").bounding_box()
    assert view["y"] <= node["y"] < node["y"] + node["height"] <= view["y"] + view["height"]
    assert view["height"] < 900 and node["height"] > 25  # it scrolls, and its labels can be read
    shape(page, "shelve_88").click()
    assert page.inner_text(f"{PANEL} h3") == "shelve_88"
    assert page.locator("#risks li").count() < 15
    page.click("#fit")
    assert page.locator("svg").bounding_box()["height"] < 900


def lengthened(sample, count):
    """The sample as a chain of writes, of which every tenth can be passed over, with five runs."""
    names = [f"shelve_{number}" for number in range(count)]
    wiring = ["graph = StateGraph(State)", f"graph.add_edge(START, {names[0]!r})"]
    for number, (name, after) in enumerate(pairwise([*names, "__end__"])):
        body = f"tools.restock(state.parcel_id, 'shelf {number}')\n    return {{}}"
        sample.append("nodes.py", f"def {name}(state, tools):\n    {body}")
        wiring.append(f"graph.add_node({name!r}, node(nodes.{name}))")
        if number % 10:
            wiring.append(f"graph.add_edge({name!r}, {after!r})")
        else:
            router = f"lambda state: {after!r} if state.fee else {names[number + 2]!r}"
            wiring.append(f"graph.add_conditional_edges({name!r}, {router})")
    graph = sample.folder / "graph.py"
    graph.write_text(graph.read_text().partition("def ")[0] + "\n".join(wiring))
    manifest = json.loads(Manifest.read(sample.folder).to_json())
    for run in "abcde":
        calls = [
            Call("restock", {"sku": run, "shelf": f"shelf {n}"}, "Done.") for n in range(count)
        ]
        route = [
            {"node": name, "calls": [[1, line, line]], "answers": 0, "sets": {}}
            for line, name in enumerate(names, 1)
        ]
        code = [f"restock(parcel_id, 'shelf {number}')" for number in range(count)]
        evidence = {"route": route, "agent": [{"step": 1, "failed": False, "code": code}]}
        files = {
            f"recordings/{run}.json": Recording({"parcel_id": run}, calls, [], None).to_json(),
            f"evidence/{run}.json": json.dumps(
                {"format": "freeze-evidence", "version": 1} | evidence
            ),
        }
        for name, text in files.items():
            (sample.folder / name).parent.mkdir(exist_ok=True)
            (sample.folder / name).write_text(text)
        manifest["traces"].append({"id": run, "model_calls": 1})
        manifest["files"] |= dict.fromkeys(files, "")
    (sample.folder / "freeze.json").write_text(json.dumps(manifest))
    return sample.folder

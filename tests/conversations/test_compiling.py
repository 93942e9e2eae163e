"""However the runs read their replies, the graph reads them by a decision."""

import json
import shutil
from dataclasses import replace

import pytest
from tests.conversations.desk import ACCOUNTS, CAREFUL, Desk, Reader, code

import freeze
from freeze.testing import Recording, replay
from freeze.web.timeline import of_trace
from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.user_replies import heeding
from freeze_compiler.evidence.runs import gather
from freeze_compiler.judge.verdicts import Judge
from freeze_review.page import folder_page

ASK = 'reply = ask_user("Shall I?")\n'
CLOSE = 'close_account(account_id)\nfinal_answer("closed")\n'


@pytest.fixture(scope="module")
def judge(talks):
    with Judge(gather(talks)) as judge:
        yield judge


def outcomes(judge, source):
    return sorted(it.outcome for it in judge.on_each(source))


def test_any_wording_repeats_the_runs_but_another_users_facts_do_not(judge):
    assert outcomes(judge, CAREFUL.format(opening="Hi there.")) == ["repeats"] * 4
    typed = CAREFUL.format(opening="You have 570.")
    assert outcomes(judge, typed) == ["differs"] * 3 + ["repeats"]


@pytest.mark.parametrize("source", [CLOSE, f"close_account(account_id)\n{ASK}", ASK * 2 + CLOSE])
def test_a_message_that_is_dropped_moved_or_repeated_differs(judge, source):
    assert outcomes(judge, f'{source}final_answer("closed")\n') == ["differs"] * 4


@pytest.mark.parametrize(
    ("source", "gets"),
    [
        (
            ASK + 'if decide("Yes?", bool, said=reply.strip()):\n    close_account(account_id)\n',
            None,
        ),
        (
            'if decide("Yes?", bool, said=ask_user("Shall I?")):\n    close_account(account_id)\n',
            None,
        ),
        (ASK + 'if "yes" in reply.lower():\n    close_account(account_id)\n', "only decide() may"),
        (ASK + "sure = reply[0] == 'y'\nif sure:\n    close_account(account_id)\n", "only decide"),
        ('if ask_user("Shall I?") != "no":\n    close_account(account_id)\n', "only decide() may"),
        ('ask_user("Shall I?")\n' + CLOSE, "what comes next: close_account"),
        (ASK + CLOSE + 'mood = decide("Glad?", bool, reply=reply)\nprint(mood)\n', "comes next"),
        (ASK + 'text = decide("Say?", str, reply=reply)\nask_user(text)\n' + CLOSE, "asks for"),
        (ASK + "wanted = reply.split()[-1]\nclose_account(wanted)\n", "Which wanted does the user"),
        (ASK + 'final_answer("kept")\n', "content to have nothing changed"),
    ],
)
def test_each_reply_is_read_by_a_decision_that_counts(judge, source, gets):
    heeded = heeding(Draft(source, "model", "draft"), judge.evidence.tools, ["account_id"]).source
    assert gets in heeded if gets else heeded == source


def in_the_head(account_id, said):
    ask = code('print(ask_user(f"Shall I close {account_id}?"))')
    return Desk().explore(account_id, said, ask, code(CLOSE))


def by_calls(account_id, said):
    def calls(**made):
        return json.dumps({"calls": [{"tool": it, "arguments": made[it]} for it in made]})

    ask = calls(ask_user={"message": f"{ACCOUNTS[account_id]['holder']}, shall I close it?"})
    close = calls(close_account={"account_id": account_id}, final_answer={"answer": "closed"})
    return Desk().explore(account_id, said, ask, close, tool_calling=True)


@pytest.mark.parametrize("explore", [in_the_head, by_calls])
def test_runs_that_all_said_yes_teach_no_graph_to_take_anything_for_one(explore, desk, tmp_path):
    traces = [explore(*it) for it in zip(ACCOUNTS, ["yes", "Yes.", "yes please"], strict=False)]
    freeze.compile(traces, out=tmp_path / "closing")

    class Model(Reader):
        def complete(self, messages, *, schema=None):
            if "message" in schema["properties"]:
                return freeze.Reply(json.dumps({"message": "Shall I close it?"}))
            return super().complete(messages, schema=schema)

    options = {"model": Model(), "store": tmp_path / "runs.db", "hand_off": False}
    graph = freeze.load(tmp_path / "closing", desk.task(), **options)
    for said in ("No, yes is what I said last year.", "yes, but only if it is free"):
        assert graph.reply(graph.run({"account_id": "A-66"}), said).status == "needs_model"
    assert desk.closed == []
    assert graph.reply(graph.run({"account_id": "A-66"}), "Go on, then.").output == "closed"


def test_a_graphs_tests_see_what_it_tells_the_user(closing, tmp_path):
    folder = shutil.copytree(closing, tmp_path / "closing")
    nodes = folder / "nodes.py"
    nodes.write_text(nodes.read_text().replace("['balance']", "['balance'] * 2"))
    recorded = Recording.read(min(folder.glob("recordings/*.json")))
    assert replay(closing, recorded).calls == recorded.calls
    assert replay(folder, recorded).calls != recorded.calls


def test_review_tells_a_message_from_a_write(closing, report, talks):
    assert [it for node in report.nodes for it in node.writes] == ["close_account"]
    assert sum(node.asks_user for node in report.nodes) == 1
    page = folder_page(closing)
    assert "<span>1 write</span><span>1 message</span>" in page
    changes, asks = page.split('id="writes"')[1].split("</section>")[:2]
    assert ("ask_user</code></h3>" in changes, "ask_user</code></h3>" in asks) == (False, True)
    assert [it.kind for it in of_trace(talks[0]).moments[0].deeds] == [
        *("read", "message", "decision", "write")
    ]


def test_marking_ask_user_hides_the_replies_and_keeps_the_messages(talks, tmp_path):
    freeze.compile([replace(it, sensitive=("ask_user",)) for it in talks], out=tmp_path / "hidden")
    text = "".join(it.read_text() for it in tmp_path.rglob("*") if it.suffix in (".py", ".json"))
    assert "Shall I close it?" in text
    assert "Sure, go" not in text and "No, keep" not in text

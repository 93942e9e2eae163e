"""The conversation's committed graph, with a new process for each turn."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.commands import freeze_in

ROOT = Path(__file__).parents[2]


def test_a_conversation_survives_a_restart_between_its_turns(tmp_path):
    hotel = shutil.copytree(ROOT / "examples/cancellations", tmp_path / "hotel")
    shutil.copytree(ROOT / "graphs/cancellations", hotel / "graphs/cancellations")

    def freeze(*words, code):
        done = freeze_in(hotel, *words, "--json")
        assert done.returncode == code, done.stderr
        return json.loads(done.stdout)["runs"][0]

    run = freeze("run", "graphs/cancellations", "--input", "booking_id=B-2092", code=4)
    assert "email address" in run["question"]["text"]
    reply = ("reply", run["id"], "--replay", "replies/unseen.toml")
    run = freeze(*reply, "It is omar@example.net", code=4)
    assert (run["question"]["number"], "96.00" in run["question"]["text"]) == (2, True)
    assert not (hotel / "cancelled.db").exists()
    run = freeze(*reply, "Yes, go ahead.", code=0)
    assert (run["output"], run["model_calls"]) == ("cancelled", 2)
    with closing(sqlite3.connect(hotel / "cancelled.db")) as ledger:
        rows = ledger.execute("SELECT booking, refund FROM cancelled").fetchall()
    assert rows == [("B-2092", "96.00")]

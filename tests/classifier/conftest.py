"""A help desk whose one decision has a classifier. Its messages are made up from parts."""

import json
import os
import random
import shutil
import zlib
from importlib.util import find_spec
from itertools import product

import pytest
from tests.review.conftest import command  # noqa: F401

import freeze
from freeze.classifier import embedding

OPENINGS = ["Hello,", "Dear team,", "Hi there,", "Good morning,", "Sorry, but", "Please help:"]
THINGS = ["kettle", "lamp", "chair", "toaster", "mirror", "clock", "radio", "heater"]
TROUBLES = {
    "billing": ["I was charged twice for the {}", "the invoice for my {} shows a wrong price"],
    "delivery": ["the courier never brought my {}", "the parcel with the {} has not arrived"],
    "repairs": ["my {} is broken and needs mending", "the {} stopped working and must be fixed"],
}
MESSAGES = [
    (f"{opening} {trouble.format(thing)}.", team)
    for team, troubles in TROUBLES.items()
    for opening, trouble, thing in product(OPENINGS, troubles, THINGS)
]
random.Random(0).shuffle(MESSAGES)
LOGGED, UNSEEN = MESSAGES[:160], MESSAGES[160:]
TASK = freeze.Task("Say which team should answer this: {message}")


class Knowing:
    """A model that gives the answer which it was last told to."""

    team = None

    def complete(self, messages, *, schema=None):
        return freeze.Reply(json.dumps(dict.fromkeys(schema["properties"], self.team)))


class Desk:
    def __init__(self, home):
        self.folder, self.store, self.model = home / "desk", home / "runs.db", Knowing()

    def load(self, **settings):
        return freeze.load(self.folder, TASK, self.model, self.store, hand_off=False, **settings)

    def route(self, messages):
        graph, runs = self.load(), []
        for message, self.model.team in messages:
            runs.append(graph.run({"message": message}))
        return runs

    def train(self, **settings):
        [trained] = freeze.train(self.folder, self.store, **{"audit": 1e-12} | settings)
        return trained

    def edit(self, old, new):
        file = self.folder / "decisions.py"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))


class BagOfWords:
    """Stands in for the embedding model, which takes seconds to load."""

    max_seq_length = 30

    def tokenizer(self, texts, **settings):
        return {"input_ids": [text.lower().split() for text in texts]}

    def encode(self, texts, **settings):
        import numpy as np

        rows = np.zeros((len(texts), 256), np.float32)
        for row, words in zip(rows, self.tokenizer(texts)["input_ids"], strict=True):
            row[[zlib.crc32(word.encode()) % 256 for word in words]] = 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture(autouse=True)
def words(monkeypatch):
    if not (os.environ.get("CI") or find_spec("sentence_transformers")):
        pytest.skip("needs the classifier extra")
    real = embedding._loaded
    monkeypatch.setattr(
        embedding, "_loaded", lambda it: BagOfWords() if it == "words" else real(it)
    )


@pytest.fixture(scope="session")
def logged(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("logged"))
    code = f'```python\nfinal_answer(decide("Which team?", {[*TROUBLES]}, message=message))\n```'
    traces = [
        freeze.Agent(model=freeze.ScriptedModel([code, json.dumps({"answer": team})])).run(
            TASK, {"message": message}
        )
        for team, message in {team: message for message, team in LOGGED}.items()
    ]
    freeze.compile(traces, out=desk.folder)
    desk.route(LOGGED)
    return desk


@pytest.fixture
def untrained(logged, tmp_path):
    return Desk(shutil.copytree(logged.folder.parent, tmp_path / "home"))


@pytest.fixture
def desk(untrained):
    assert untrained.train(embedding="words").file
    return untrained

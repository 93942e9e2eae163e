"""A decision on a real model. This checks the plumbing, not the model's wit."""

import os
from importlib.util import find_spec

import pytest

from freeze.model import local

NAME = "transformers/HuggingFaceTB/SmolLM2-135M-Instruct?dtype=float32"


@pytest.mark.skipif(
    not (os.environ.get("CI") or find_spec("transformers")), reason="needs the transformers extra"
)
def test_a_local_model_answers_a_decision(load, world, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # its threads spin while other tests hold the cores
    del world.deliveries["D-101"]["parcels"][1:]
    run = load(NAME, hand_off=False).run({"delivery_id": "D-101"})
    assert (run.model_calls, run.tokens > 100) == (1, True), run.reason
    if run.status == "done":
        assert world.calls("shelve_parcel")[0][1] in world.shelves
    else:
        assert "none of these" in run.reason


def test_a_missing_extra_is_named(load, monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda name: None)
    assert '".[transformers]"' in load(NAME).run({"delivery_id": "D-101"}).reason

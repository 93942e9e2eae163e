"""A decision on a real model. This checks the plumbing, not the model's wit."""

import os
from importlib.util import find_spec

import pytest

from freeze.model import local, resolve_model
from freeze.model.fences import json_in
from freeze.model.replies import Unusable, whole

NAME = "transformers/HuggingFaceTB/SmolLM2-135M-Instruct?dtype=float32"
needs_extra = pytest.mark.skipif(
    not (os.environ.get("CI") or find_spec("transformers")), reason="needs the transformers extra"
)


@needs_extra
def test_a_local_model_answers_a_decision(load, world):
    del world.deliveries["D-101"]["parcels"][1:]
    run = load(NAME, hand_off=False).run({"delivery_id": "D-101"})
    assert (run.model_calls, run.tokens > 100) == (1, True), run.reason
    if run.status == "done":
        assert world.calls("shelve_parcel")[0][1] in world.shelves
    else:
        assert "none of these" in run.reason


@needs_extra
def test_a_local_model_shows_its_reply_as_it_comes():
    model, shown = resolve_model(f"{NAME}&max_tokens=6"), []
    chat = [{"role": "user", "content": "Tell me about the sea."}]
    reply = model.complete_in_pieces(chat, on_text=shown.append)
    assert "".join(shown) == reply.text
    assert len([it for it in shown if it]) > 1
    assert (reply.output_tokens, reply.cut_off) == (6, True)


@needs_extra
def test_only_a_local_models_whole_answer_counts_however_its_thoughts_are_marked(monkeypatch):
    import torch

    model = resolve_model(NAME)
    tokenizer, network = model._loaded
    tokenizer.add_special_tokens({"extra_special_tokens": ["[THINK]", "[/THINK]"]})

    def answer(said):
        tokens = torch.tensor([tokenizer.encode(said, add_special_tokens=False)])
        monkeypatch.setattr(
            network, "generate", lambda input_ids, **_: torch.cat([input_ids, tokens], dim=1)
        )
        return json_in(whole(model.complete([{"role": "user", "content": "How many?"}])))

    draft, end = "\n```json\n[9]\n```\n", tokenizer.eos_token
    assert answer(f"[THINK]{draft}[/THINK][2]{end}") == [[2]]
    with pytest.raises(Unusable, match="cut off"):
        answer(draft)
    tokenizer.chat_template += "<think>\n"
    assert answer(f"{draft}</think>[2]{end}") == [[2]]
    with pytest.raises(Unusable, match="inside its reasoning"):
        answer(draft + end)


def test_a_missing_extra_is_named(load, monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda name: None)
    assert "[transformers]" in load(NAME).run({"delivery_id": "D-101"}).reason

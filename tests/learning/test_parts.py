import pytest

from freeze.learning.conduct import Conduct
from freeze.learning.familiar import Familiar, sights_of
from freeze.learning.renaming import respelled
from freeze.learning.state import Lesson, State, Version
from freeze.learning.tally import Stretch
from freeze.tools import ToolSpec
from freeze.trace import Call


def sights(**record):
    return sights_of({}, [Call("read", {}, {"kind": "sale", "flags": [], "fee": 0} | record)])


@pytest.fixture
def familiar():
    familiar = Familiar()
    for n in range(24):
        familiar.add(sights(id=n, day=f"2025-01-0{1 + n // 12}"), "pay" if n % 2 else "decline")
    return familiar


@pytest.mark.parametrize("new", [{"kind": "gift"}, {"flags": ["x"]}, {"fee": 2}, {"held": True}])
def test_a_field_of_one_value_is_held_to_it(familiar, new):
    usual = {"id": 99, "day": "2026-03-04"}
    assert familiar.surprise(sights(**usual)) is None
    assert familiar.surprise(sights(**usual, **new))


def test_a_new_value_is_familiar_only_once_it_has_gone_each_usual_way(familiar):
    gift = sights(id=1, day="2025-01-01", kind="gift")
    for _ in range(5):
        familiar.add(gift, "decline")
    assert familiar.surprise(gift).startswith("`read().kind` is 'gift'")
    familiar.add(gift, "pay")
    assert familiar.surprise(gift) is None


def test_only_the_keys_that_are_gone_are_respelled(familiar):
    now = sights_of(None, [Call("read", {}, {"id": 1, "sort": "sale", "charge": 0})])
    script = "final_answer({'fee': it['fee'], 'of': [it.get('kind', ''), it['id'], ['fee']]})"
    right = "final_answer({'fee': it['charge'], 'of': [it.get('sort', ''), it['id'], ['fee']]})"
    assert right in respelled(script, familiar, now)
    assert respelled(script, familiar, sights(id=1)) == []


def test_a_rest_ends_when_the_trusted_version_falls():
    state = State(name="task", wanted=5)
    state.add_version(version := Version(number=1, code="1"))
    state.trust(version)
    for _ in range(9):
        state.set_back()
    assert not state.takes_lesson("new")
    for _ in range(15):
        state.note_served(version, handed_off=True)
    assert state.takes_lesson("new")


def did(*texts, **more):
    tools = {"send": ToolSpec("send", "", "write", {"properties": {"text": {}}}, {})}
    return Conduct(tools, [Call("send", {"text": it}, "sent") for it in texts], **more)


def test_only_a_models_own_words_may_differ_and_never_their_numbers():
    real, text = did("We have paid you 40."), "40 is on its way."
    assert did(text).difference(real)
    assert did(text, own_words=[text]).difference(real) is None
    assert did("45 is on its way.", own_words=["45 is on its way."]).difference(real)


def test_to_stop_short_is_not_to_differ_but_to_write_twice_is():
    assert did(stopped="A guard tripped.").difference(did("a")) is None
    assert "does not call" in did().difference(did("a"))
    assert did("a", "a", stopped="A guard tripped.").difference(did("a"))


def test_the_state_stays_small():
    state = State(name="task", wanted=5)
    state.add_version(version := Version(number=1, code="1"))
    state.trust(version)
    for n in range(100_000):
        state.tally.count(Stretch(runs=1, model_calls=n % 50 == 0))
        if n % 50 == 0:
            version.agree(f"{n:012}")
            state.note_served(version, handed_off=False)
        if n % 500 == 0:
            state.add_lesson(Lesson(run=str(n), case=str(n)))
            state.add_version(Version(number=n + 2, code=str(n)))
    assert len(state.model_dump_json()) < 50_000
    assert sum(it.model_calls for it in state.tally.stretches) == 2000

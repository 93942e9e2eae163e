import json
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from freeze import Trace, tool
from freeze.errors import TraceError
from freeze.trace import Call, Place, Step


@tool
def pay(to: str, amount: Decimal) -> str: ...


CALLS = (
    Call("pay", {"to": "Zoë", "amount": Decimal("1.50")}, ("ok", 1), None, Place(1, 0, 1, 9)),
    Call("pay", {}, None, "TypeError: no"),
)
TRACE = Trace(
    task="Pay on {day}.",
    inputs={"day": date(2024, 1, 2)},
    tools=(pay.spec,),
    steps=(Step("reply", "code", "é\ud800\r\n", None, CALLS),),
    status="done",
    output={1, 2},
    model="scripted",
    model_calls=1,
)


def test_a_saved_trace_is_readable_and_loads_back(tmp_path):
    path = TRACE.save(tmp_path / "new" / "traces")
    assert [each.name for each in path.parent.iterdir()] == [f"{TRACE.id}.json"]
    assert '"to": "Zoë"' in path.read_text(encoding="utf-8")
    assert Trace.load(path) == TRACE
    assert Trace.load(path).id == TRACE.id


def test_the_id_follows_behaviour():
    assert replace(TRACE, model="other").id == TRACE.id
    assert replace(TRACE, output={1}).id != TRACE.id
    assert replace(TRACE, steps=(replace(TRACE.steps[0], calls=CALLS[:1]),)).id != TRACE.id


def test_a_bom_and_crlf_are_fine(tmp_path):
    path = TRACE.save(tmp_path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Trace.load(path) == TRACE


def changed(**fields):
    return lambda raw: json.dumps(json.loads(raw) | fields).encode()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: raw[:200], "cut off"),
        (lambda raw: raw[: raw.index("ë".encode()) + 1], "cut off"),
        (lambda raw: b"", "cut off"),
        (lambda raw: raw.decode().encode("utf-16"), "not UTF-8"),
        (lambda raw: b"[1]", "not a freeze trace"),
        (changed(format="other"), "not a freeze trace"),
        (changed(version=2), "newer trace format 2.*Upgrade"),
        (changed(version="1"), "no valid format version"),
        (changed(steps=[{"reply": "r"}]), "damaged: a field 'code'"),
        (changed(steps=[{"reply": "", "code": "", "printed": "", "error": None}]), "steps.0.calls"),
        (changed(tokens="7"), "damaged: a field 'tokens'"),
        (changed(status="great"), "'great' is not a known status"),
        (changed(output={"$date": "soon"}), "damaged"),
        (changed(inputs={"$set": []}), "damaged: a field 'inputs'"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, damage, message):
    path = TRACE.save(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(TraceError, match=f"{path.name}.*{message}"):
        Trace.load(path)


def test_bad_paths_are_explained(tmp_path):
    with pytest.raises(TraceError, match="Cannot read"):
        Trace.load(tmp_path / "none.json")
    (tmp_path / "file").write_text("mine")
    with pytest.raises(TraceError, match="Cannot save"):
        TRACE.save(tmp_path / "file")
    assert (tmp_path / "file").read_text() == "mine"

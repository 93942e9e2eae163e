import pytest


def test_the_starting_file_can_be_explored(command, office):
    assert "freeze explore stock.py --input part=nuts" in command("init stock").stderr
    (office / "stock.toml").write_text(
        'version = 1\norigin = "model-written"\n[[runs]]\ninputs = { part = "nuts" }\n'
        'replies = ["```python\\nfinal_answer(order(part, 100 - count_stock(part)))\\n```"]'
    )
    assert "Ordering 65 nuts" in command("explore stock.py --replay stock.toml --yes").stdout


def test_nothing_is_overwritten(command, office):
    before = (office / "claims.py").read_bytes()
    assert "exists already" in command("init claims.py", code=2).stderr
    assert (office / "claims.py").read_bytes() == before


@pytest.mark.parametrize("name", ["late-fees", "../fees", "class", "email", "freeze"])
def test_a_name_that_would_not_import_is_refused(command, office, name):
    before = set(office.parent.rglob("*"))
    assert name in command(f"init {name}", code=2).stderr
    assert set(office.parent.rglob("*")) == before

import json
import re

import pytest

from freeze.adapters.logs.files import read_runs
from freeze.cli.options.replay import Replay
from freeze.errors import DefinitionError, InputError
from freeze.tools.lookup import find_task

TYPES = {"town": str}
TOWNS = {
    "cp1250": ["Český Těšín", "Přerov", "Žďár nad Sázavou", "Třebíč"],
    "cp1251": ["Новосибирск", "Екатеринбург", "Нижний Новгород"],
    "cp1252": ["Düsseldorf", "Mönchengladbach", "Gießen", "Osnabrück"],
    "cp1253": ["Θεσσαλονίκη", "Ηράκλειο", "Ιωάννινα"],
    "cp866": ["Новосибирск", "Екатеринбург", "Нижний Новгород"],
    "cp932": ["東京都千代田区", "さいたま市", "つくば市の研究所"],
    "gbk": ["北京市朝阳区", "上海市浦东新区", "广东省深圳市"],
    "utf-16-be": ["Łódź", "Århus"],
}


def table(towns, encoding):
    return "".join(f"{town},1\n" for town in ["town", *towns]).encode(encoding)


@pytest.mark.parametrize("encoding", TOWNS)
def test_a_code_page_is_told_from_the_text(read, encoding):
    notes = []
    rows = read(table(TOWNS[encoding], encoding), types=TYPES, note=notes.append)
    assert [row["town"] for row in rows] == TOWNS[encoding]
    assert (TOWNS[encoding][0] in notes[0]) != encoding.startswith("utf")


@pytest.mark.parametrize(
    ("town", "encoding"),
    [("Cēsis", "cp1257"), ("부산광역시", "cp949"), ("Muğla", "cp1254"), ("Śląsk", "iso8859-2")],
)
def test_too_little_text_gets_a_choice_and_no_guess(read, town, encoding):
    with pytest.raises(InputError, match="in doubt") as doubt:
        read(table([town], encoding), types=TYPES)
    chosen = re.search(rf"--encoding (\S+): '{town},1'", str(doubt.value))[1]
    assert read(table([town], encoding), types=TYPES, encoding=chosen) == [{"town": town}]


@pytest.mark.parametrize(
    ("encoding", "said"), [("ascii", "line 3 is not text in"), ("hex", "no encoding 'hex'")]
)
def test_an_encoding_that_does_not_fit(read, encoding, said):
    with pytest.raises(InputError, match=said):
        read(table(["Bern", "Zürich"], "utf-8"), types=TYPES, encoding=encoding)


def test_logs_and_replies_are_decoded_alike(tmp_path):
    log, replies = tmp_path / "log.json", tmp_path / "replies.toml"
    asked = [{"role": "user", "content": "Найди Тверь"}, {"role": "assistant", "content": "Да"}]
    log.write_bytes(json.dumps(asked, ensure_ascii=False).encode("koi8-r"))
    assert read_runs([log], "koi8-r")[0].request == "Найди Тверь"
    toml = 'version = 1\norigin = "model-written"\n[[runs]]\ninputs = {town = "Łódź"}\nreplies = []'
    replies.write_text(toml, encoding="utf-16")
    assert Replay(replies).inputs == [{"town": "Łódź"}]


@pytest.mark.parametrize(
    ("name", "encoding", "said"),
    [
        ("wide_task.py", "utf-16-be", "wide_task.py is not in UTF-8"),
        ("ansi_task.py", "cp1252", "ansi_task.py is not in UTF-8"),
        ("noted.py.txt", "utf-8", "ends in .py, in lower case.*as noted.py"),
        ("Loud.Py", "utf-8", "ends in .py, in lower case"),
    ],
)
def test_a_task_file_that_python_cannot_import_gets_the_cause(
    tmp_path, monkeypatch, name, encoding, said
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / name).write_text('import freeze\ntask = freeze.Task("Grüße {x}")', encoding)
    with pytest.raises(DefinitionError, match=said):
        find_task(name)

"""A secret is found in any usual spelling, and in two of them at once. All are made up."""

import base64
import html
import json
import quopri
import random
import shlex
import string
import textwrap
import unicodedata
from itertools import product
from urllib.parse import quote, quote_plus, unquote, unquote_plus

import pytest

import freeze
from freeze.errors import InputError
from freeze.journal.secrets import redact
from freeze.text.spellings import masked

SECRETS = ["sk-live_9fQ2xLm7Tz", "p@ss wörd/\"1'&<", "Ключ%41\\n😀7", "abc+/=XYZ123=="]
# How each is written, and how it is read back.
SPELLINGS = {
    "plain": (str, str),
    "json": (json.dumps, json.loads),
    "php": (lambda it: json.dumps(it).replace("/", "\\/"), json.loads),
    "ascii": (ascii, eval),
    "bytes": (lambda it: repr(it.encode()), lambda it: eval(it).decode()),
    "url": (lambda it: quote(it, safe=""), unquote),
    "form": (quote_plus, unquote_plus),
    "html": (
        lambda it: html.escape(it).encode("ascii", "xmlcharrefreplace").decode(),
        html.unescape,
    ),
    "sql": (lambda it: it.replace("'", "''"), lambda it: it.replace("''", "'")),
    "mail": (
        lambda it: quopri.encodestring(it.encode()).decode(),
        lambda it: quopri.decodestring(it.encode()).decode(),
    ),
    "hex": (lambda it: it.encode().hex(), lambda it: bytes.fromhex(it).decode()),
    "base64": (
        lambda it: base64.encodebytes(it.encode()).decode(),
        lambda it: base64.b64decode(it + "==").decode(),
    ),
    "jwt": (
        lambda it: base64.urlsafe_b64encode(it.encode()).decode().rstrip("="),
        lambda it: base64.urlsafe_b64decode(it + "==").decode(),
    ),
}


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_masked_under_any_two_spellings_and_the_rest_stays(secret):
    for inner, outer, before in product(SPELLINGS, SPELLINGS, ("me: ", "you: ", "they: ")):
        (write, read), (wrap, unwrap) = SPELLINGS[inner], SPELLINGS[outer]
        left = masked(wrap(write(f"{before}{secret} ok")), {secret: "MASK"})
        assert read(unwrap(left)) == f"{before}MASK ok", (inner, outer)


@pytest.mark.parametrize(
    "spell",
    [
        lambda it: " ".join(textwrap.wrap(it, 4)),
        lambda it: "\n".join(textwrap.wrap(it, 7)),
        lambda it: unicodedata.normalize("NFD", it),
        shlex.quote,
    ],
)
def test_a_secret_is_masked_however_it_is_spaced(spell):
    assert masked(spell("Zö7Qk'2Lp9Xw4Rt"), {"Zö7Qk'2Lp9Xw4Rt": "MASK"}).strip("'") == "MASK"


@pytest.mark.parametrize("around", ["Basic {}", "https://x.example/t/{}/edit", "id_{}", "a.{}.c"])
def test_base64_is_found_amid_other_text(around):
    token = base64.urlsafe_b64encode(b"app:hunter2-4711").decode().rstrip("=")
    left = masked(around.format(token), {"hunter2-4711": "MASK"})
    assert left == around.format(base64.urlsafe_b64encode(b"app:MASK").decode().rstrip("="))


def test_text_without_a_secret_is_left_as_it_is():
    chance = random.Random(4)
    pieces = [
        *string.printable,
        "%C3",
        "%zz",
        "\\u12",
        "\\ud83d",
        "&#x110000;",
        "=\n",
        "\ud800",
        "İ",
    ]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randrange(80)))
        assert masked(text, dict.fromkeys([*SECRETS, "90210"], "MASK")) == text
    assert masked("1,234,567.89", {"345678": "MASK"}) == "1,234,567.89"


def test_results_and_inputs_are_held_to_the_same_spellings(monkeypatch):
    monkeypatch.setenv("TOKEN", SECRETS[1])
    assert redact({"echo": html.escape(SECRETS[1])}, ["TOKEN"]) == {"echo": "[secret TOKEN]"}
    with pytest.raises(InputError, match="holds a secret"):
        task = freeze.Task("Open {link}.", secrets=["TOKEN"])
        task.check_inputs({"link": base64.b64encode(SECRETS[1].encode()).decode()})

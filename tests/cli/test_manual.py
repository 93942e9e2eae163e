"""Follows the tutorial and the README, as their pages print them."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
WAITING = 4


@pytest.fixture
def office(tmp_path):
    """A newcomer's folder is empty."""
    return tmp_path


def blocks(page):
    """Each fenced block's language and text, and the file that was named last before it."""
    file = None
    for token in MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8")):
        if token.type == "inline":
            file = [file, *re.findall(r"`([\w/]+\.(?:py|csv|toml))`", token.content)][-1]
        elif token.type == "fence":
            yield token.info, token.content, file


def commands(block):
    return [line.partition("#")[0].removeprefix("freeze ").strip() for line in block.splitlines()]


def test_the_tutorial_goes_as_it_says(command, office):
    printed, runs = "", 0
    for language, text, file in blocks("docs/tutorial.md"):
        if language == "sh":
            for line in commands(text):
                if line.endswith(" RUN"):
                    line = line.replace("RUN", printed.split()[0])
                runs += (is_run := line.startswith("run "))
                printed = command(line, code=WAITING if is_run and runs == 1 else 0).stdout
        elif language == "text":
            assert [line for line in text.splitlines() if line not in printed] == []
        elif language and file.startswith("graphs/"):
            assert text in (office / file).read_text()
        elif language:
            (office / file).write_text(text)

    assert (office / "graphs/returns/promotion.json").exists()
    entries = [line.partition(" ")[2] for line in (office / "desk.log").read_text().splitlines()]
    assert entries[8:] == [
        "M-163 owes 8",
        "chisel to the workshop",
        "trolley to the shelf",
        "M-075 owes 30",
        "tile cutter to the shelf",
    ]


def test_the_readme_goes_as_it_says(command, office):
    replies = 'version = 1\norigin = "model-written"\n'
    for part, last in {
        "nuts": "order('nuts', 65)\nfinal_answer(65)",
        "bolts": "final_answer(0)",
        "hinges": "order(part, 92)\nfinal_answer(92)",
    }.items():
        steps = [f"```python\n{code}\n```" for code in ("print(count_stock(part))", last)]
        replies += f'[[runs]]\ninputs = {{ part = "{part}" }}\nreplies = {json.dumps(steps)}\n'
    (office / "replies.toml").write_text(replies)

    for language, text, file in blocks("README.md"):
        if language == "sh":
            for line in commands(text):
                done = command(line.replace("--model MODEL", "--replay replies.toml --yes"))
        elif language and file.startswith("graphs/"):
            assert text in (ROOT / file).read_text()
        elif language:
            (office / file).write_text(text)

    assert "part='screws'  done: 0" in done.stdout
    waiting = command("run graphs/stock --input part=washers", code=WAITING)
    assert "order(part='washers', quantity=100)" in waiting.stdout

"""What a CommonMark parser makes of users' text."""

import re

import pytest
from markdown_it import MarkdownIt

from freeze_review import markdown

PARSER = MarkdownIt().enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    "words",
    [
        "Ask @ada, @acme/on-call or (ada@firm.example).",
        "Fixes #12, acme/shop#7 and GH-3 :tada:",
        "See https://x.example/a_b?c=1&d=*2* or www.x.example",
        "`@ada` ``@bo|@cy \\@di _@ed_ <@flo> .@gil x:@hal é@ida",
        "# 1. - [a](b) ![c](d) <img src=x> ~~e~~ &amp; $f$",
        "- item",
        "1984. A year",
    ],
)
@pytest.mark.parametrize("place", ["- {}", "| a |\n| --- |\n| {} |"])
def test_text_reads_as_written_and_nothing_in_it_is_live(words, place):
    *_, line = (it for it in PARSER.parse(place.format(markdown.text(words))) if it.children)
    assert {part.type for part in line.children} <= {"text", "code_inline"}
    assert "".join(part.content for part in line.children) == words
    prose = " ".join(part.content for part in line.children if part.type == "text")
    assert not re.search(r"@\w|#\d|GH-\d|://|www\.|:\w+:", prose)


def test_characters_that_steer_or_reorder_are_shown_as_escapes():
    words, shown = "a\x1b[2J\u202eb\u200f\U000e0041\0", r"\u202eb\u200f\U000e0041\x00"
    assert markdown.block(f"{words}\nشکل\u200cپذیر", "text").split("\n")[1:3] == [
        rf"a\x1b[2J{shown}",
        "شکل\u200cپذیر",
    ]
    assert PARSER.renderInline(markdown.text(words)) == rf"a\x1b[2J{shown}"

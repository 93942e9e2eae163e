"""Every link between the pages leads to a file, and to a heading of it."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])


def rendered(page):
    return MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))


def links(page):
    found = re.findall(r'<(?:a href|img src)="([^"]*)"', rendered(page))
    return [link for link in found if "://" not in link]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", rendered(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", it).lower().replace(" ", "-") for it in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_no_link_is_broken(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    pages = {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
    assert pages - set(links(ROOT / "README.md")) == set()

"""Finds the lowest unit cost of a part, on its suppliers' price pages."""

from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from http import HTTPStatus
from http.client import HTTPConnection
from urllib.parse import quote, urlencode
from xml.etree.ElementTree import Element, fromstring

import shops

import freeze


@dataclass
class Offer:
    supplier: str
    pack_size: int
    pack_price: Decimal


@dataclass
class Page:
    offers: list[Offer]
    next_page: int | None


@freeze.tool(effect="read")
def list_suppliers() -> list[str]:
    """The suppliers that we have an account with."""
    return [link.text or "" for link in _fetch("/").iter("a")]


@freeze.tool(effect="read")
def read_prices(supplier: str, part: str, page: int = 1) -> Page:
    """One page of a supplier's bulk prices for a part. On the last, next_page is None."""
    html = _fetch(f"/{quote(supplier, safe='')}?{urlencode({'part': part, 'page': page})}")
    rows = ([cell.text or "" for cell in row] for row in html.iter("tr"))
    offers = [Offer(supplier, int(size), Decimal(price.lstrip("$"))) for size, price in rows]
    return Page(offers, None if html.find(".//a[@rel='next']") is None else page + 1)


def _fetch(path: str) -> Element:
    with closing(HTTPConnection("127.0.0.1", shops.port(), timeout=10)) as site:
        site.request("GET", path)
        response = site.getresponse()
        if response.status != HTTPStatus.OK:
            raise LookupError(f"There is no page at {path}.")
        return fromstring(response.read())


@dataclass
class Choice:
    supplier: str
    pack_size: int
    unit_cost: Decimal


task = freeze.Task(
    "Look through every supplier's bulk prices for the {part}. Of the packs that hold at most "
    "{most}, pick the one with the lowest unit cost, and answer with its supplier, its pack size "
    "and that unit cost.",
    tools=[list_suppliers, read_prices],
    answer=Choice,
)

"""The steps of the task."""

from freeze.guards import least

from .state import State, Update
from .tools import Offer, Tools


def work_out_answer(state: State, tools: Tools) -> Update:
    """Look up the suppliers and the prices, and work out the answer."""
    suppliers = tools.list_suppliers()
    offers = fetch_all_offers(tools, suppliers, state.part)
    small_enough = [offer for offer in offers if offer["pack_size"] <= state.most]
    best_offer = least(
        small_enough,
        "supplier",
        key=lambda offer: offer["pack_price"] / offer["pack_size"],
    )
    unit_cost = best_offer["pack_price"] / best_offer["pack_size"]
    return {
        "output": {
            "supplier": best_offer["supplier"],
            "pack_size": best_offer["pack_size"],
            "unit_cost": unit_cost,
        }
    }


def fetch_all_offers(tools: Tools, suppliers: list[str], part: str) -> list[Offer]:
    """Go through every page of read_prices."""
    offers: list[Offer] = []
    for supplier in suppliers:
        page: int | None = 1
        while page is not None:
            prices = tools.read_prices(supplier=supplier, part=part, page=page)
            offers = offers + prices["offers"]
            page = prices["next_page"]
    return offers

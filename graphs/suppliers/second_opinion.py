# A second opinion: another program that fits the recorded runs. A write is made, or an answer
# given, only if the graph and this script both want it. It runs in the sandbox on the graph's
# reads and judgements, and its own writes are never made.
#
# If you change what the graph does, change this too, or delete the file to do without it.
#
# Inputs are variables and tools are functions, which no checker can see.
# ruff: noqa
# mypy: ignore-errors


def unit_cost(offer):
    return offer["pack_price"] / offer["pack_size"]


offers = []
for supplier in list_suppliers():
    page = 1
    while page is not None:
        prices = read_prices(supplier, part, page)
        offers += prices["offers"]
        page = prices["next_page"]

allowed = [offer for offer in offers if offer["pack_size"] <= most]
if not allowed:
    raise ValueError("No supplier has a pack that is small enough.")
lowest = min(unit_cost(offer) for offer in allowed)
cheapest = [offer for offer in allowed if unit_cost(offer) == lowest]
if len(cheapest) > 1:
    raise ValueError("Several packs share the lowest unit cost.")

best = cheapest[0]
final_answer(
    {"supplier": best["supplier"], "pack_size": best["pack_size"], "unit_cost": lowest}
)

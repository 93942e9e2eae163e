"""A value found in one system is written to another, through a cross-reference."""

from typing import Any, Literal

from tests.families.replies import calls
from tests.families.spelling import shift
from tests.families.world import Refusal, World, ids, one, read, where, write

TASK = (
    "The dairy's scales have a fresh weight for the {cheese} wheel from make {make}. Copy it "
    "onto that wheel's shop listing, and set the listing to {state} while you're there. Then "
    'say "updated".'
)
CHEESES = ["Tomme", "Blue Vinny", "Caerphilly", "Gouda"]


class Dairy(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        wheels, listings = ids(rng, "WH"), ids(rng, "shop/")
        self.wheels = [
            {
                "wheel": next(wheels),
                "cheese": c,
                "make": m,
                "grams_at_pressing": rng.randint(4200, 5000),
            }
            for m in range(71, 76)
            for c in CHEESES
        ]
        self.weighings = [
            {
                "wheel": x["wheel"],
                "weighed": shift("2026-08-01", d),
                "grams": 4100 - 9 * d - rng.randint(0, 8),
            }
            for x in self.wheels
            for d in rng.sample(range(50), rng.randint(1, 4))
        ]
        self.listings = [
            {
                "listing": next(listings),
                "wheel": x["wheel"],
                "grams": x["grams_at_pressing"],
                "state": "Draft",
            }
            for x in self.wheels
        ]

    @read
    def wheels_of_make(self, make: int) -> list[dict[str, Any]]:
        """The wheels pressed in a make."""
        return where(self.wheels, make=make)

    @read
    def scale_log(self, wheel: str) -> list[dict[str, Any]]:
        """Every weighing of a wheel."""
        return where(self.weighings, wheel=wheel)

    @read
    def shop_listing(self, wheel: str) -> dict[str, Any] | str:
        """The shop's listing of a wheel."""
        return next(iter(where(self.listings, wheel=wheel)), "Not listed.")

    @write
    def edit_listing(self, listing: str, field: Literal["grams", "state"], to: int | str) -> str:
        """Change one field. States: Draft, On sale, Reserved, Hidden."""
        if field == "state" and to not in ("Draft", "On sale", "Reserved", "Hidden"):
            raise Refusal("No such state.")
        one(self.listings, listing=listing)[field] = to
        return "Listing saved."


SAID = {"invisible": "Hidden", "put aside for a customer": "Reserved"}


def solve(w, cheese, make, state):
    wheel = where(w.wheels, cheese=cheese, make=make)[0]["wheel"]
    listing = w.shop_listing(wheel)["listing"]
    w.edit_listing(listing, "grams", max(w.scale_log(wheel), key=lambda r: r["weighed"])["grams"])
    w.edit_listing(listing, "state", SAID.get(state, state.capitalize()))
    return "updated"


RUNS = [
    (('Tomme', 71, 'on sale'), calls("""
        wheels_of_make(make=71)
        scale_log(wheel='WH6377')
        shop_listing(wheel='WH6377')
        edit_listing(listing='shop/5167', field='grams', to=3754)
        edit_listing(listing='shop/5167', field='state', to='On sale')
    """, answer='updated')),
    (('blue vinny', 72, 'reserved'), calls("""
        wheels_of_make(make=72)
        shop_listing(wheel='WH5980')
        scale_log(wheel='WH5980')
        edit_listing(listing='shop/9476', field='state', to='reserved')
        edit_listing(listing='shop/9476', field='state', to='Reserved')
        edit_listing(listing='shop/9476', field='grams', to=3787)
    """, answer='updated')),
    (('Caerphilly', 73, 'on sale'), calls("""
        shop_listing(wheel='Caerphilly')
        wheels_of_make(make=73)
        scale_log(wheel='WH8450')
        shop_listing(wheel='WH8450')
        edit_listing(listing='shop/6077', field='grams', to=3720)
        edit_listing(listing='shop/6077', field='state', to='On sale')
    """, answer='updated')),
    (('Gouda', 74, 'reserved'), calls("""
        wheels_of_make(make=74)
        shop_listing(wheel='WH3102')
        scale_log(wheel='WH3102')
        edit_listing(listing='shop/8035', field='grams', to=3729)
        edit_listing(listing='shop/8035', field='state', to='Reserved')
    """, answer='updated')),
    (('tomme', 75, 'on sale'), calls("""
        wheels_of_make(make=75)
        scale_log(wheel='WH3716')
        shop_listing(wheel='WH3716')
        edit_listing(listing='shop/9250', field='grams', to=3839)
        edit_listing(listing='shop/9250', field='state', to='On sale')
        shop_listing(wheel='WH3716')
    """, answer='updated')),
]  # fmt: skip

UNSEEN = [
    ("Blue Vinny", 71, "hidden"),
    ("Caerphilly", 72, "on sale"),
    ("gouda", 73, "reserved"),
    ("Tomme", 74, "on sale"),
    ("Blue Vinny", 75, "hidden"),
    ("caerphilly", 71, "on sale"),
    ("Gouda", 72, "reserved"),
    ("Tomme", 73, "on sale"),
    ("blue vinny", 74, "hidden"),
    ("Gouda", 73, "invisible"),
    ("Tomme", 75, "put aside for a customer"),
]

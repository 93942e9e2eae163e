"""Every row that matches two conditions is moved, after a name is turned into an account."""

from typing import Any

from tests.families.replies import calls
from tests.families.world import Refusal, World, ids, one, read, where, write

TASK = (
    "I've just had {sponsor} on the phone. Take all their {old_band} adverts that haven't "
    'aired yet and put them in {new_band} instead. Say "sorted" when you\'re through.'
)
SPONSORS = [
    "Kettlewell Carpets",
    "Pomfret Tyres",
    "Larkin Opticians",
    "Zest Juice Bar",
    "Dunmore Roofing",
    "Halcyon Spa",
]
BANDS = ["Breakfast", "Lunchtime", "Drivetime", "Overnight"]


class RadioStation(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 2")
        codes, spots = ids(rng, "SP"), ids(rng, "ad-")
        self.sponsors = [{"account": next(codes), "trading_as": s} for s in SPONSORS]
        self.spots = [
            {
                "spot": next(spots),
                "account": s["account"],
                "band": rng.choice(BANDS),
                "seconds": rng.choice([20, 30, 40]),
                "aired": rng.random() < 0.35,
            }
            for s in self.sponsors
            for _ in range(11)
        ]

    @read
    def sponsor_accounts(self, text: str) -> list[dict[str, Any]]:
        """Sponsors whose trading name contains the text."""
        return [s for s in self.sponsors if text.lower() in s["trading_as"].lower()]

    @read
    def advert_spots(self, account: str, band: str | None = None) -> list[dict[str, Any]]:
        """An account's spots, in one band if given."""
        return where(self.spots, account=account, band=band)

    @write
    def reband_spot(self, spot: str, band: str) -> str:
        """Move a spot to Breakfast, Lunchtime, Drivetime or Overnight."""
        if band not in BANDS:
            raise Refusal("That band is not on the grid.")
        one(self.spots, spot=spot)["band"] = band
        return "Grid amended."


SAID = {
    "the small hours": "Overnight",
    "the midday show": "Lunchtime",
    "the evening rush": "Drivetime",
}


def solve(w, sponsor, old_band, new_band):
    for s in w.advert_spots(w.sponsor_accounts(sponsor)[0]["account"], old_band):
        if not s["aired"]:
            w.reband_spot(s["spot"], SAID.get(new_band, new_band.title()))
    return "sorted"


RUNS = [
    (('Pomfret Tyres', 'breakfast', 'drivetime'), calls("""
        sponsor_accounts(text='Pomfret Tyres')
        advert_spots(account='SP8799')
    """, answer='sorted')),
    (('Larkin', 'overnight', 'lunchtime'), calls("""
        advert_spots(account='Larkin')
        sponsor_accounts(text='Larkin')
        advert_spots(account='SP3205', band='Overnight')
        reband_spot(spot='ad-7776', band='Lunchtime')
        reband_spot(spot='ad-3089', band='Lunchtime')
        reband_spot(spot='ad-4573', band='Lunchtime')
    """, answer='sorted')),
    (('Zest Juice Bar', 'drivetime', 'breakfast'), calls("""
        sponsor_accounts(text='Zest')
        advert_spots(account='SP1067', band='Drivetime')
        reband_spot(spot='ad-1019', band='breakfast')
        reband_spot(spot='ad-1019', band='Breakfast')
        reband_spot(spot='ad-8817', band='Breakfast')
    """, answer='sorted')),
    (('Halcyon', 'lunchtime', 'drivetime'), calls("""
        sponsor_accounts(text='Halcyon')
        advert_spots(account='SP2268')
        reband_spot(spot='ad-7400', band='Drivetime')
    """, answer='sorted')),
    (('Dunmore Roofing', 'breakfast', 'lunchtime'), calls("""
        sponsor_accounts(text='Dunmore Roofing')
        advert_spots(account='SP6697', band='Breakfast')
        reband_spot(spot='ad-3645', band='Lunchtime')
        reband_spot(spot='ad-3631', band='Lunchtime')
        reband_spot(spot='ad-3829', band='Lunchtime')
        reband_spot(spot='ad-9306', band='Lunchtime')
        reband_spot(spot='ad-6467', band='Lunchtime')
        advert_spots(account='SP6697', band='Lunchtime')
    """, answer='sorted')),
]  # fmt: skip

UNSEEN = [
    ("Kettlewell", "breakfast", "overnight"),
    ("Kettlewell Carpets", "drivetime", "lunchtime"),
    ("pomfret", "lunchtime", "breakfast"),
    ("Larkin Opticians", "drivetime", "overnight"),
    ("Zest", "overnight", "drivetime"),
    ("Halcyon Spa", "breakfast", "lunchtime"),
    ("Dunmore", "overnight", "breakfast"),
    ("Dunmore", "drivetime", "breakfast"),
    ("Pomfret Tyres", "drivetime", "the small hours"),
    ("Halcyon Spa", "overnight", "the midday show"),
    ("Larkin", "breakfast", "the evening rush"),
]

"""The person with the most rows, whose address is in another list."""

from collections import Counter
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import number_of
from tests.families.world import World, ids, one, read, where, write

FOLK = [
    "Oisin Tierney",
    "Perpetua Lusk",
    "Rustam Aliyev",
    "Saoirse Gault",
    "Thandiwe Zulu",
    "Ulrich Faber",
    "Vesna Maric",
    "Xiomara Paz",
]
TASK = (
    "Whoever ringed the most {species} at {marsh} deserves a treat - send them a {worth} "
    'voucher from me with the words "Top {species} ringer". Answer "sent".'
)
MARSHES = ["Sedge Fen", "Saltings", "Pewit Mere", "Osier Bed"]
BIRDS = ["dunlin", "redshank", "snipe"]


class Ringing(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        rings = ids(rng, "RG")
        self.birds = []
        self.ringers = [
            {
                "ringer": p,
                "wallet": f"w{rng.randint(100, 999)}-{p[:2].lower()}",
                "permit": rng.choice("AC"),
            }
            for p in FOLK
        ]
        for marsh in MARSHES:
            for species in BIRDS:
                for ringer, count in zip(
                    rng.sample(FOLK, 3), (rng.randint(3, 4), 2, 1), strict=True
                ):
                    self.birds += [
                        {
                            "ring": next(rings),
                            "marsh": marsh,
                            "species": species,
                            "ringer": ringer,
                            "wing_mm": rng.randint(110, 170),
                        }
                        for _ in range(count)
                    ]
        rng.shuffle(self.birds)

    @read
    def ringing_log(self, marsh: str, species: str | None = None) -> list[dict[str, Any]]:
        """Birds ringed at a marsh. Species are singular."""
        return where(self.birds, marsh=marsh, species=species)

    @read
    def ringer_card(self, ringer: str) -> list[dict[str, Any]]:
        """A ringer's wallet and permit, by full name."""
        return where(self.ringers, ringer=ringer)

    @write
    def gift_voucher(self, wallet: str, pounds: int, words: str) -> str:
        """Drop a voucher into a wallet."""
        one(self.ringers, wallet=wallet)
        return "Voucher delivered."


def solve(w, species, marsh, worth):
    if not w.ringing_log(marsh, species):
        return "sent"
    ((top, _),) = Counter(b["ringer"] for b in w.ringing_log(marsh, species)).most_common(1)
    w.gift_voucher(w.ringer_card(top)[0]["wallet"], number_of(worth), f"Top {species} ringer")
    return "sent"


RUNS = [
    (('dunlin', 'Sedge Fen', '£10'), calls("""
        ringing_log(marsh='Sedge Fen', species='dunlin')
        ringer_card(ringer='Vesna Maric')
        gift_voucher(wallet='w354-ve', pounds=10, words='Top dunlin ringer')
    """, answer='sent')),
    (('redshank', 'Saltings', '£25'), calls("""
        ringing_log(marsh='Saltings', species='redshanks')
        ringing_log(marsh='Saltings', species='redshank')
        ringer_card(ringer='Rustam Aliyev')
        gift_voucher(wallet='w435-ru', pounds=25, words='Top redshank ringer')
    """, answer='sent')),
    (('snipe', 'Pewit Mere', '£15'), calls("""
        ringing_log(marsh='Pewit Mere', species='snipe')
        gift_voucher(wallet='Vesna Maric', pounds=15, words='Top snipe ringer')
        ringer_card(ringer='Vesna Maric')
        gift_voucher(wallet='w354-ve', pounds=15, words='Top snipe ringer')
    """, answer='sent')),
    (('dunlin', 'Osier Bed', '£20'), calls("""
        ringing_log(marsh='Osier Bed')
        ringer_card(ringer='Thandiwe Zulu')
        gift_voucher(wallet='w958-th', pounds=20, words='Top dunlin ringer')
    """, answer='sent')),
    (('redshank', 'Sedge Fen', '£50'), calls("""
        ringing_log(marsh='Sedge Fen', species='redshank')
        ringer_card(ringer='Perpetua Lusk')
        gift_voucher(wallet='w623-pe', pounds=50, words='Top redshank ringer')
    """, answer='sent')),
]  # fmt: skip

UNSEEN = [
    ("snipe", "Saltings", "£5"),
    ("dunlin", "Pewit Mere", "£30"),
    ("redshank", "Osier Bed", "£10"),
    ("snipe", "Sedge Fen", "£25"),
    ("dunlin", "Saltings", "£15"),
    ("redshank", "Pewit Mere", "£20"),
    ("snipe", "Osier Bed", "£50"),
    ("avocet", "Saltings", "£20"),
]

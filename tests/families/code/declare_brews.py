"""Grouped totals in another unit, passed on as a dict argument."""

# ruff: noqa: E501
import re
from collections import Counter
from typing import Any

from tests.families.replies import steps
from tests.families.world import Refusal, World, ids, new_id, read, where, write

TASK = (
    "I have to declare what the {brewhouse} brewhouse made in {month} 2026. Total the litres "
    "by beer style, leaving out dumped brews, and lodge the return in hectolitres. Tell me "
    "which style we made most of."
)
HOUSES = ["Maltings", "Riverside", "Arches"]
MONTHS = ["January", "February", "March", "April", "May"]


class Brewery(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        gyles = ids(rng, "GY")
        self.brews = [
            {
                "gyle": next(gyles),
                "brewhouse": h,
                "racked": f"2026-{m:02}-{rng.randint(1, 28):02}",
                "style": rng.choice(["stout", "mild", "pilsner", "saison"]),
                "litres": rng.randint(300, 2400),
                "dumped": k > 1 and rng.random() < 0.3,
            }
            for h in HOUSES
            for m in range(1, 6)
            for k in range(rng.randint(4, 7))
        ]

    @read
    def brew_book(self, brewhouse: str, period: str | None = None) -> list[dict[str, Any]]:
        """Brews (gyle, racked, style, litres, dumped), in one period (YYYY-MM) if given."""
        return [
            b
            for b in where(self.brews, brewhouse=brewhouse)
            if b["racked"].startswith(period or "")
        ]

    @write
    def lodge_return(self, brewhouse: str, period: str, hectolitres: dict[str, float]) -> str:
        """Lodge hectolitres by style for a period (YYYY-MM)."""
        if not re.fullmatch(r"\d{4}-\d\d", period):
            raise Refusal("A period looks like 2020-11.")
        return f"Return {new_id('RT', brewhouse, period)} lodged."


def solve(w, brewhouse, month):
    period, litres = f"2026-{MONTHS.index(month) + 1:02}", Counter()
    for b in where(w.brew_book(brewhouse, period), dumped=False):
        litres[b["style"]] += b["litres"]
    w.lodge_return(brewhouse, period, {s: v / 100 for s, v in litres.items()})
    return max(litres, key=litres.get)


RUNS = [
    (('Maltings', 'January'), steps("""
        >
        t = {}
        for b in brew_book(brewhouse, "2026-01"):
            if not b["dumped"]:
                t[b["style"]] = t.get(b["style"], 0) + b["litres"] / 100
        lodge_return(brewhouse, "2026-01", {k: round(v, 2) for k, v in t.items()})
        final_answer(max(t, key=t.get))
    """)),
    (('Riverside', 'March'), steps("""
        > Sure! Let me pull up the month's brews.
        print(brew_book('Riverside', month))
        > Nothing came back, so the period must be numeric.
        for brew in brew_book('Riverside', "2026-03"):
            print(brew)
        > I added up each style without the dumped ones, and divided by 100.
        print(lodge_return(brewhouse='Riverside', period='2026-03', hectolitres={'mild': 5.55, 'pilsner': 10.32, 'saison': 10.21}))
        > That's lodged, and the biggest was pilsner.
        final_answer('pilsner')
    """)),
    (('Arches', 'May'), steps("""
        > Work out the period from the month's name.
        from datetime import datetime
        from collections import defaultdict
        period = datetime.strptime(month + " 2026", "%B %Y").strftime("%Y-%m")
        litres = defaultdict(int)
        for row in brew_book(brewhouse):
            if row["racked"][:7] == period and not row["dumped"]:
                litres[row["style"]] += row["litres"]
        print(dict(litres))
        > Convert and lodge.
        print(lodge_return(brewhouse=brewhouse, period=period, hectolitres={s: n / 100 for s, n in litres.items()}))
        final_answer('stout')
    """)),
    (('Maltings', 'February'), steps("""
        > Check for anything odd before I declare.
        kept = [x for x in brew_book(brewhouse, period="2026-02") if not x.get("dumped")]
        assert all(x["litres"] > 0 for x in kept)
        hl = {s: sum(x["litres"] for x in kept if x["style"] == s) / 100 for s in sorted({x["style"] for x in kept})}
        print(hl)
        > The figures are plausible.
        print(lodge_return(brewhouse, "February 2026", hl))
        > Wrong format, and nothing was lodged.
        print(lodge_return(brewhouse, "2026-02", hl))
        final_answer(sorted(hl.items(), key=lambda kv: -kv[1])[0][0])
    """)),
    (('Riverside', 'April'), steps("""
        > Count with a Counter.
        from collections import Counter
        c = Counter()
        for g in brew_book(brewhouse, "2026-04"):
            if g["dumped"]:
                continue
            c[g["style"]] += g["litres"]
        print(c)
        > A hectolitre is 100 litres.
        print(lodge_return('Riverside', "2026-04", {'mild': 19.61, 'saison': 36.01, 'pilsner': 22.17}))
        final_answer(c.most_common(1)[0][0])
    """)),
]  # fmt: skip

UNSEEN = [
    ("Arches", "January"),
    ("Maltings", "March"),
    ("Riverside", "May"),
    ("Arches", "February"),
    ("Maltings", "April"),
    ("Riverside", "January"),
    ("Arches", "March"),
    ("Maltings", "May"),
    ("Riverside", "February"),
]

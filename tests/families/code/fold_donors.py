"""De-duplication by a field in any letter case, with a list argument and a dict answer."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import World, ids, move, read, where

FOLK = [
    "Anouk Perrault",
    "Dashiell Crane",
    "Folasade Ige",
    "Gunnar Eskola",
    "Ilse Brandt",
    "Joaquim Teles",
    "Keziah Munro",
    "Lorcan Devlin",
]
TASK = (
    "Our {appeal} appeal list has people on it more than once. Where entries share a mailbox "
    "(capitals don't matter) keep the one that signed up first and fold the others into it. "
    "I'd like back a dict of kept entry to how many were folded in."
)
APPEALS = [
    "Lifeboat",
    "Belfry",
    "Otter",
    "Winter Coats",
    "Playground",
    "Orchard",
    "Minibus",
    "Organ",
    "Hedgehog",
    "Footbridge",
    "Skatepark",
    "Mural",
    "Boathouse",
]


class Charity(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 3")
        keys = ids(rng, "dn")
        self.entries = [
            {
                "entry": next(keys),
                "appeal": a,
                "mailbox": rng.choice([str.lower, str.lower, str.title])(
                    rng.choice(FOLK).split()[0] + "@giving.example"
                ),
                "signed_up": shift("2023-01-01", d),
            }
            for a in APPEALS
            for d in rng.sample(range(900), rng.randint(4, 8))
        ]

    @read
    def appeal_list(self, appeal: str) -> list[dict[str, Any]]:
        """An appeal's entries: entry, mailbox, signed_up."""
        return where(self.entries, appeal=appeal)

    @move
    def fold_entries(self, keep: str, others: list[str]) -> str:
        """Fold other entries into the one to keep."""
        for other in others:
            self.changed("folded", keep=keep, other=other)
        return f"{len(others)} folded into {keep}."


def solve(w, appeal):
    groups = {}
    for e in sorted(w.appeal_list(appeal), key=lambda e: e["signed_up"]):
        groups.setdefault(e["mailbox"].lower(), []).append(e["entry"])
    repeats = {keep: rest for keep, *rest in groups.values() if rest}
    for keep, rest in repeats.items():
        w.fold_entries(keep, rest)
    return {keep: len(rest) for keep, rest in repeats.items()}


RUNS = [
    (('Lifeboat',), steps("""
        > Group by lower-cased mailbox.
        from collections import defaultdict
        groups = defaultdict(list)
        for e in appeal_list(appeal):
            groups[e["mailbox"].lower()].append(e)
        print(dict(groups))
        > Fold each group of several.
        result = {}
        for g in groups.values():
            if len(g) > 1:
                g.sort(key=lambda e: e["signed_up"])
                print(fold_entries(g[0]["entry"], [e["entry"] for e in g[1:]]))
                result[g[0]["entry"]] = len(g) - 1
        final_answer(result)
    """)),
    (('Belfry',), steps("""
        > Let me have a look at the list.
        for row in appeal_list(appeal):
            print(row)
        > I can see the repeats, ignoring capitals. The earliest of each stays.
        print(fold_entries(keep='dn5567', others=['dn5353']))
        > Here is the summary.
        final_answer({'dn5567': 1})
    """)),
    (('Otter',), steps("""
        >
        seen, extra = {}, {}
        for e in sorted(appeal_list(appeal), key=lambda e: e["signed_up"]):
            m = e["mailbox"].casefold()
            if m in seen:
                extra.setdefault(seen[m], []).append(e["entry"])
            else:
                seen[m] = e["entry"]
        for k, v in extra.items():
            fold_entries(k, v)
        final_answer({k: len(v) for k, v in extra.items()})
    """)),
    (('Winter Coats',), steps("""
        > A dry run first, as folding cannot be undone.
        rows = appeal_list(appeal)
        plan = []
        for box in sorted({r["mailbox"].strip().lower() for r in rows}):
            same = [r for r in rows if r["mailbox"].strip().lower() == box]
            keeper = min(same, key=lambda r: r["signed_up"])
            dupes = [r["entry"] for r in same if r["entry"] != keeper["entry"]]
            if dupes:
                plan.append((keeper["entry"], dupes))
        print(plan)
        > The plan is sound.
        for keep, dupes in plan:
            print(fold_entries(keep=keep, others=dupes))
        > Report.
        final_answer({})
    """)),
    (('Playground',), steps("""
        > Sort so that repeats are side by side.
        print(sorted((e["mailbox"].lower(), e["signed_up"], e["entry"]) for e in appeal_list('Playground')))
        > Fold the later ones.
        print(fold_entries('dn5478', ['dn8867']))
        >
        final_answer({'dn5478': 1})
    """)),
]  # fmt: skip

UNSEEN = [
    ("Orchard",),
    ("Minibus",),
    ("Organ",),
    ("Hedgehog",),
    ("Footbridge",),
    ("Skatepark",),
    ("Mural",),
    ("Boathouse",),
]

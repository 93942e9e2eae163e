"""A judgement for each row that passes a rule."""

from typing import Any, Literal

from tests.families.replies import steps
from tests.families.world import World, ids, one, read, where, write

TASK = (
    "Go through the atlas cards for square {square}. Skip those already filed. File each of "
    "the others as nesting, passing or wintering, going by the watcher's jotting. Answer with"
    " how many birds the newly filed cards add up to."
)
SIGNS = {
    "nesting": [
        "carrying moss into the hedge",
        "feeding three gaping chicks",
        "sitting tight on eggs",
        "lining a hole with feathers",
        "bringing grubs to the same cleft",
    ],
    "passing": [
        "high overhead and heading south",
        "down for an hour, then off out to sea",
        "gone again by first light",
        "streaming through without a pause",
    ],
    "wintering": [
        "on the stubble from November to the thaw",
        "at the same roost through all the frosts",
        "here since the first snow and staying",
        "settled on the mere for the cold months",
    ],
}


class BirdAtlas(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 3")
        keys = ids(rng, "card")
        pool = [
            (f"{who} {sign}.", status)
            for who in (
                "Seen by the mill,",
                "Watched from the dyke,",
                "Spotted near the kirk,",
                "Found beyond the copse,",
            )
            for status, signs in SIGNS.items()
            for sign in signs
        ]
        rng.shuffle(pool)
        self.truth = dict(pool)
        self.cards = [
            {
                "card": next(keys),
                "square": f"NT{k}",
                "birds": rng.randint(1, 30),
                "filed": rng.random() < 0.3,
                "jotting": pool.pop()[0],
            }
            for k in range(20, 33)
            for _ in range(rng.randint(2, 4))
        ]

    @read
    def atlas_cards(self, square: str) -> list[dict[str, Any]]:
        """A square's cards: card, birds, filed, jotting."""
        return where(self.cards, square=square)

    @write
    def file_card(self, card: str, presence: Literal["nesting", "passing", "wintering"]) -> str:
        """File a card."""
        one(self.cards, card=card)["filed"] = True
        return "In the atlas."


def solve(w, square):
    todo = where(w.cards, square=square, filed=False)
    for card in todo:
        w.judge(card["jotting"], presence=w.truth[card["jotting"]])
        w.file_card(card["card"], w.truth[card["jotting"]])
    return sum(card["birds"] for card in todo)


RUNS = [
    (('NT20',), steps("""
        > Thought: Read the cards not yet filed.
        fresh = [c for c in atlas_cards(square) if not c["filed"]]
        print(fresh)
        > Thought: Judge each from its jotting.
        verdicts = {'card6866': 'nesting', 'card7976': 'passing', 'card5525': 'passing'}
        for c in fresh:
            print(file_card(c["card"], verdicts[c["card"]]))
        final_answer(sum(c["birds"] for c in fresh))
    """)),
    (('NT21',), steps("""
        > Thought: I will read every card.
        for c in atlas_cards(square):
            print(c)
        > Thought: I will file those that are still open.
        print(file_card(card='card3651', presence='nesting'))
        print(file_card(card='card6735', presence='wintering'))
        print(file_card(card='card8891', presence='wintering'))
        > Thought: Add up their birds.
        final_answer(8 + 13 + 8)
    """)),
    (('NT22',), steps("""
        > Thought: Show the jottings in order.
        cards = [c for c in atlas_cards(square) if c["filed"] is False]
        print([c["jotting"] for c in cards])
        > Thought: In the same order:
        total = 0
        for c, presence in zip(cards, ['nesting', 'nesting']):
            file_card(c["card"], presence)
            total += c["birds"]
        final_answer(total)
    """)),
    (('NT23',), steps("""
        > Thought: Read the cards not yet filed.
        fresh = [c for c in atlas_cards(square) if not c["filed"]]
        print(fresh)
        > Thought: Judge each from its jotting.
        verdicts = {'card6592': 'nesting', 'card5821': 'passing', 'card8433': 'wintering'}
        for c in fresh:
            print(file_card(c["card"], verdicts[c["card"]]))
        final_answer(sum(c["birds"] for c in fresh))
    """)),
    (('NT24',), steps("""
        > Thought: I will read every card.
        for c in atlas_cards(square):
            print(c)
        > Thought: I will file those that are still open.
        print(file_card(card='card5353', presence='passing'))
        > Thought: Add up their birds.
        final_answer(7)
    """)),
]  # fmt: skip

UNSEEN = [
    ('NT25',),
    ('NT26',),
    ('NT27',),
    ('NT28',),
    ('NT29',),
    ('NT30',),
    ('NT31',),
    ('NT32',),
]  # fmt: skip

"""One judgement a row, only for the rows that a rule lets through, and a list as the answer."""

import re
from typing import Any, Literal

from tests.families.replies import steps
from tests.families.world import World, ids, read, write

TASK = (
    "Go through the pending guest reviews of {lodge}. Discard any from a guest with no "
    "verified stay, unread. File each of the others under what it is mainly about: "
    "cleanliness, staff or noise. Answer with the sorted list of the ids of the filed reviews "
    "that gave 2 stars or fewer."
)
TOPICS = {
    "cleanliness": [
        "Hair in the bath and dust on every ledge.",
        "Spotless, right down to the skirting boards.",
        "The sheets had somebody else's stains on them.",
        "You could have eaten off the floor.",
        "Quiet enough, but the mould in the shower spoiled it.",
        "The bins had not been emptied in days.",
    ],
    "staff": [
        "The night porter drove us to the station himself.",
        "Reception rolled their eyes at every question.",
        "Everyone remembered our names.",
        "The cleaner was so kind to our little boy.",
        "Nobody at the desk would look up from their phone.",
        "The manager sorted out our mix-up in minutes.",
    ],
    "noise": [
        "Bass from the bar until three.",
        "We heard nothing but owls.",
        "The lift clanks right behind the headboard.",
        "Walls so thin that I joined in next door's quiz.",
        "Lovely people, but lorries thunder past all night.",
        "Thick glazing keeps the street out completely.",
    ],
}
PRAISE = "Spotless|eaten|porter|remembered|kind|sorted|owls|glazing"
LODGES = [
    "Fell View",
    "Tarn House",
    "The Maltings",
    "Gull Point",
    "Cedar Court",
    "Weir Cottage",
    "High Barn",
    "The Saltings",
    "Larkrise",
    "Old Forge",
    "Pine Hollow",
    "Beacon Inn",
    "Mill Race",
    "Stone Fold",
]


class Lodges(World):
    def fill(self, rng):
        numbers, texts = ids(rng, "rv"), [text for group in TOPICS.values() for text in group]
        self.reviews = {
            lodge: [
                {
                    "review": next(numbers),
                    "verified_stay": rng.random() < 0.72,
                    "stars": rng.randint(1, 3)
                    if not re.search(PRAISE, text)
                    else rng.randint(4, 5),
                    "body": text,
                }
                for text in rng.sample(texts[::2] if n < 5 else texts[1::2], rng.randint(2, 4))
            ]
            for n, lodge in enumerate(LODGES)
        }

    @read
    def pending_reviews(self, lodge: str) -> list[dict[str, Any]]:
        """Reviews not yet dealt with: review, verified_stay, stars, body."""
        return self.reviews[lodge]

    @write
    def discard_review(self, review: str) -> str:
        """Throw a review away."""
        return "Discarded."

    @write
    def file_review(self, review: str, topic: Literal["cleanliness", "staff", "noise"]) -> str:
        """Publish a review under a topic."""
        return "Filed."


def solve(w, lodge):
    poor = []
    for row in w.pending_reviews(lodge):
        if not row["verified_stay"]:
            w.discard_review(row["review"])
            continue
        topic = next(topic for topic, texts in TOPICS.items() if row["body"] in texts)
        w.judge(row["body"], topic=topic)
        w.file_review(row["review"], topic)
        if row["stars"] <= 2:
            poor.append(row["review"])
    return sorted(poor)


RUNS = [
    (("Fell View",), steps("""
        > Read what is pending.
        reviews = pending_reviews(lodge)
        for r in reviews:
            print(r)
        > Of the verified ones, stained sheets are cleanliness and the desk is staff.
        topics = {"rv9831": "cleanliness", "rv6652": "staff"}
        for r in reviews:
            if r["verified_stay"]:
                print(file_review(r["review"], topics[r["review"]]))
            else:
                print(discard_review(r["review"]))
        final_answer(sorted(r["review"] for r in reviews if r["verified_stay"] and r["stars"] <= 2))
    """)),
    (("Tarn House",), steps("""
        > Discard the unverified ones and read the rest.
        kept = []
        for r in pending_reviews(lodge):
            if not r["verified_stay"]:
                discard_review(r["review"])
            else:
                kept.append(r)
                print(r["review"], r["stars"], r["body"])
        > The lift and the lorries are noise; the mould is cleanliness.
        for r, topic in zip(kept, ["noise", "cleanliness", "noise"]):
            print(file_review(r["review"], topic))
        final_answer(sorted(r["review"] for r in kept if r["stars"] < 3))
    """)),
    (("The Maltings",), steps("""
        > Show the reviews.
        print(pending_reviews(lodge))
        > One is unverified, and the other two are about noise.
        print(discard_review("rv3522"))
        print(file_review("rv5833", "noise"))
        print(file_review("rv1698", "noise"))
        > Only one of those filed gave 2 or fewer.
        final_answer(["rv1698"])
    """)),
    (("Gull Point",), steps("""
        > Split by verification.
        rows = pending_reviews(lodge)
        good = [r for r in rows if r["verified_stay"]]
        print([(r["review"], r["body"]) for r in good])
        > Two on noise, and one on the porter.
        file_review("rv5044", "noise")
        file_review("rv8854", "noise")
        file_review("rv5303", "staff")
        for r in rows:
            if r not in good:
                discard_review(r["review"])
        low = sorted(r["review"] for r in good if r["stars"] <= 2)
        final_answer(low)
    """)),
    (("Cedar Court",), steps("""
        > Look at the queue.
        pending = pending_reviews(lodge)
        print(pending)
        > The first is unverified; the second is about dirt and gave one star.
        discard_review(pending[0]["review"])
        file_review(pending[1]["review"], topic="cleanliness")
        final_answer([pending[1]["review"]])
    """)),
]  # fmt: skip

UNSEEN = [
    ("Weir Cottage",),
    ("High Barn",),
    ("The Saltings",),
    ("Larkrise",),
    ("Old Forge",),
    ("Pine Hollow",),
    ("Beacon Inn",),
    ("Mill Race",),
    ("Stone Fold",),
]

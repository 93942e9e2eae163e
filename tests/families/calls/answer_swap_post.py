"""A reply to the latest item by one person, and a second thing to do."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import shift
from tests.families.world import World, ids, one, read, where, write

FOLK = [
    "Beatrix Noll",
    "Cosmin Rusu",
    "Dagny Lunde",
    "Evander Pike",
    "Fenella Roux",
    "Hyun Baek",
    "Isaura Melo",
    "Jethro Stamp",
]
TASK = (
    "On the seed swap board, find the newest thing {grower} posted about {seed}, comment "
    '"{words}" under it and star it for me. "Posted" is all I need back.'
)
SEEDS = ["runner beans", "chillies", "sweet peas", "squash"]


class SeedSwap(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "p")
        self.growers = [
            {"grower": p, "handle": f"~{p.split()[1].lower()}{rng.randint(1, 99)}"} for p in FOLK
        ]
        self.posts = [
            {
                "post": next(keys),
                "by": g["handle"],
                "heading": rng.choice(
                    ["Spare {}", "Anyone want {}?", "Saved {} going free"]
                ).format(s),
                "at": f"{shift('2026-01-05', d)} {rng.randint(7, 22):02}:{rng.randint(0, 59):02}",
            }
            for g in self.growers
            for s in SEEDS
            for d in rng.sample(range(70), rng.randint(1, 3))
        ]

    @read
    def grower_handle(self, name: str) -> list[str]:
        """The handles of growers with this name."""
        return [g["handle"] for g in self.growers if name.lower() in g["grower"].lower()]

    @read
    def board_posts(self, by: str, mentioning: str = "") -> list[dict[str, Any]]:
        """Posts by a handle whose heading has this text."""
        return [p for p in where(self.posts, by=by) if mentioning.lower() in p["heading"].lower()]

    @write
    def comment_under(self, post: str, words: str) -> str:
        """Comment on a post."""
        one(self.posts, post=post)
        return "Comment is up."

    @write
    def star_post(self, post: str) -> str:
        """Star a post."""
        one(self.posts, post=post)
        return "Starred."


def solve(w, grower, seed, words):
    if seed not in SEEDS:
        return "Posted"
    post = max(w.board_posts(w.grower_handle(grower)[0], seed), key=lambda p: p["at"])["post"]
    w.comment_under(post, words)
    w.star_post(post)
    return "Posted"


RUNS = [
    (('Beatrix Noll', 'runner beans', 'Yes please!'), calls("""
        board_posts(by='Beatrix Noll', mentioning='runner beans')
        grower_handle(name='Beatrix Noll')
        board_posts(by='~noll33', mentioning='runner beans')
        comment_under(post='p7216', words='Yes please!')
        star_post(post='p7216')
    """, answer='Posted')),
    (('Cosmin', 'chillies', 'Are there any left?'), calls("""
        grower_handle(name='Cosmin')
        board_posts(by='~rusu98', mentioning='chillies')
        comment_under(post='p4789', words='Are there any left?')
        star_post(post='p4789')
    """, answer='Posted')),
    (('Dagny', 'sweet peas', "I'll swap you some kale"), calls("""
        grower_handle(name='Dagny')
        board_posts(by='~lunde81')
        comment_under(post='p4800', words="I'll swap you some kale")
        star_post(post='p4800')
    """, answer='Posted')),
    (('Evander Pike', 'squash', 'Could I collect on Sunday?'), calls("""
        board_posts(by='Evander Pike', mentioning='squash')
        grower_handle(name='Evander Pike')
        board_posts(by='~pike48', mentioning='squash')
        comment_under(post='p1331', words='Could I collect on Sunday?')
        star_post(post='p1331')
    """, answer='Posted')),
    (('Fenella', 'runner beans', 'Thanks, they came up well'), calls("""
        grower_handle(name='Fenella')
        board_posts(by='~roux66', mentioning='runner beans')
        star_post(post='p3978')
        comment_under(post='p3978', words='Thanks, they came up well')
    """, answer='Posted')),
]  # fmt: skip

UNSEEN = [
    ("Hyun", "chillies", "Save me a dozen"),
    ("Isaura Melo", "sweet peas", "Which variety is it?"),
    ("Jethro", "squash", "Yes please!"),
    ("Beatrix", "chillies", "Are there any left?"),
    ("Cosmin Rusu", "sweet peas", "I'll swap you some kale"),
    ("Dagny", "squash", "Could I collect on Sunday?"),
    ("Evander", "runner beans", "Thanks, they came up well"),
    ("Fenella Roux", "chillies", "Save me a dozen"),
    ("Hyun", "sweet peas", "Which variety is it?"),
    ("Dagny", "leeks", "Any going spare?"),
]

"""Two look-ups and a filter with two allowed values."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import Refusal, World, ids, one, read, where, write

CAST = [
    "Ingrid Solberg",
    "Jolyon Crewe",
    "Kerensa Pascoe",
    "Leopold Varga",
    "Mirela Stoica",
    "Nestor Galanis",
    "Odile Marchand",
    "Perrin Hythe",
]
TASK = (
    "{leaver} has hurt a wrist. Pass their {metal} pieces that are still at the tracing or "
    "cutting stage to {taker}. Your answer: 'passed on'."
)
METALS = ["pewter", "silver", "copper"]


class Engravers(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 2")
        keys = ids(rng, "E")
        self.benches = dict(zip(CAST, ids(rng, "bench-"), strict=False))
        self.pieces = [
            {
                "piece": next(keys),
                "bench": b,
                "metal": rng.choice(METALS),
                "stage": rng.choice(["Tracing", "Cutting", "Burnishing", "Boxed"]),
            }
            for b in self.benches.values()
            for _ in range(11)
        ]

    @read
    def bench_of(self, engraver: str) -> list[str]:
        """Benches of the engravers whose name has this text."""
        return [b for p, b in self.benches.items() if engraver.lower() in p.lower()]

    @read
    def pieces_at(
        self, bench: str, metal: str | None = None, stage: str | None = None
    ) -> list[dict[str, Any]]:
        """Pieces on a bench. Stages: Tracing, Cutting, Burnishing, Boxed."""
        return where(self.pieces, bench=bench, metal=metal, stage=stage)

    @write
    def amend_piece(self, piece: str, column: str, entry: str) -> str:
        """Change a piece's bench, metal or stage."""
        if column not in ("bench", "metal", "stage"):
            raise Refusal("There is no such column.")
        one(self.pieces, piece=piece)[column] = entry
        return "Piece amended."


def solve(w, leaver, metal, taker):
    old, new = w.bench_of(leaver)[0], w.bench_of(taker)[0]
    keys = [p["piece"] for p in w.pieces_at(old, metal) if p["stage"] in ("Tracing", "Cutting")]
    for key in keys:
        w.amend_piece(key, "bench", new)
    return "passed on"


RUNS = [
    (('Ingrid', 'pewter', 'Leopold'), steps("""
        > Thought: Find both benches and the pieces.
        old, new = bench_of(leaver)[0], bench_of(taker)[0]
        pieces = pieces_at(old, metal)
        print(pieces)
        > Thought: Move the two early stages.
        for p in pieces:
            if p["stage"] in ("Tracing", "Cutting"):
                print(amend_piece(p["piece"], "bench", new))
        final_answer("passed on")
    """)),
    (('Jolyon', 'silver', 'Odile'), steps("""
        > Thought: I will confirm that each name is one bench.
        print(bench_of(leaver), bench_of(taker))
        > Thought: One each. I will fetch each stage.
        todo = pieces_at('bench-2094', metal=metal, stage="Tracing") + pieces_at('bench-2094', metal=metal, stage="Cutting")
        print(todo)
        > Thought: Amend them, then check.
        for p in todo:
            print(amend_piece(piece=p["piece"], column="bench", entry='bench-3249'))
        print(pieces_at('bench-3249', metal=metal))
        > Thought: They are on the new bench.
        final_answer("passed on")
    """)),
    (('Kerensa', 'copper', 'Jolyon'), steps("""
        > Thought: Filter the whole bench myself.
        benches = {who: bench_of(who)[0] for who in (leaver, taker)}
        wanted = [p["piece"] for p in pieces_at(benches[leaver]) if p["metal"] == metal and p["stage"].lower() in {"tracing", "cutting"}]
        print([amend_piece(k, "engraver", taker) for k in wanted])
        > Thought: The column is bench.
        print([amend_piece(k, "bench", benches[taker]) for k in wanted])
        final_answer("passed on")
    """)),
    (('Leopold', 'pewter', 'Mirela'), steps("""
        > Thought: Who sits where?
        print(bench_of('Leopold'), bench_of('Mirela'))
        > Thought: Now the pieces.
        print(pieces_at('bench-4122', 'pewter'))
        > Thought: These are still being traced or cut.
        print(amend_piece('E5260', "bench", 'bench-1311'))
        print(amend_piece('E2661', "bench", 'bench-1311'))
        print(amend_piece('E4856', "bench", 'bench-1311'))
        final_answer("passed on")
    """)),
    (('Mirela', 'silver', 'Perrin'), steps("""
        > Thought: Go stage by stage.
        source, target = bench_of(leaver), bench_of(taker)
        if source and target:
            for stage in ["Tracing", "Cutting"]:
                for row in pieces_at(source[0], metal, stage):
                    print(amend_piece(row["piece"], "bench", target[0]))
        final_answer("passed on")
    """)),
]  # fmt: skip

UNSEEN = [
    ('Nestor', 'copper', 'Kerensa'),
    ('Odile', 'pewter', 'Nestor'),
    ('Perrin', 'silver', 'Ingrid'),
    ('Ingrid', 'copper', 'Leopold'),
    ('Jolyon', 'pewter', 'Odile'),
    ('Kerensa', 'silver', 'Jolyon'),
    ('Leopold', 'copper', 'Mirela'),
    ('Mirela', 'pewter', 'Perrin'),
    ('Nestor', 'silver', 'Kerensa'),
    ('Odile', 'copper', 'Nestor'),
]  # fmt: skip

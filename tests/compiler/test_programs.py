"""A graph makes its program's calls in their order and gives its answer, or stops on the way.

`python -m tests.compiler.programs FIRST LAST` tries more seeds, and prints each that fails.
"""

from collections import Counter

import pytest
from tests.compiler.programs.trial import Ending, Trial, outcome


# The floors are shares of the cases that the program answers, so that stopping cannot pass.
@pytest.mark.parametrize(
    ("drafted", "seeds", "floor"),
    [(False, range(7), 0.4), (True, range(7, 11), 0.6)],
    ids=["recorded", "drafted"],
)
def test_a_graph_does_what_its_program_does_or_stops(drafted, seeds, floor, tmp_path):
    total = Counter()
    for seed in seeds:
        trial, folder = Trial(seed), tmp_path / str(seed)
        folder.mkdir()
        total += trial.tally(folder, drafted=drafted)
        assert not trial.faults, str(trial)
    assert total["same"] >= floor * (total["same"] + total["stopped"]) > 0, total


@pytest.mark.parametrize(
    ("original", "graph", "expected"),
    [
        (("done", 1, "ab"), ("done", 1, "ab"), "same"),
        (("done", 1, "ab"), ("done", 2, "ab"), "wrong"),
        (("done", 1, "ab"), ("done", 1, "ba"), "wrong"),
        (("done", 1, "ab"), ("done", 1, "a"), "wrong"),
        (("done", 1, "ab"), ("needs_model", "", "a"), "stopped"),
        (("done", 1, "ab"), ("needs_model", "", "b"), "wrong"),
        (("done", 1, "ab"), ("failed", "", "a"), "wrong"),
        (("raised", "", "a"), ("needs_model", "", "a"), "both_stopped"),
        (("raised", "", "a"), ("needs_model", "", "ab"), "wrong"),
        (("raised", "", "a"), ("done", "", "a"), "wrong"),
    ],
)
def test_only_the_same_ending_or_a_stop_on_the_way_is_accepted(original, graph, expected):
    assert outcome(Ending(*original), Ending(*graph)) == expected

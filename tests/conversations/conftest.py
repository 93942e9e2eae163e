import pytest
from tests.conversations.desk import ACCOUNTS, Desk, careful, judged

import freeze

SAID = {"Yes": "yes", "Sure, go ahead.": "yes", "No, keep it.": "no", "Please do.": "yes"}
OPENINGS = ["Hello.", "Good morning.", "Thanks for calling.", "One moment, please."]


@pytest.fixture
def desk():
    return Desk()


@pytest.fixture(scope="session")
def talks():
    """Four runs, each in its own words."""
    cases = zip(ACCOUNTS, SAID.items(), OPENINGS, strict=False)
    return [
        Desk().explore(account, said, careful(opening), judged(meant))
        for account, (said, meant), opening in cases
    ]


@pytest.fixture(scope="session")
def report(talks, tmp_path_factory):
    return freeze.compile(talks, out=tmp_path_factory.mktemp("graphs") / "closing")


@pytest.fixture(scope="session")
def closing(report):
    """Their graph's folder."""
    return report.folder

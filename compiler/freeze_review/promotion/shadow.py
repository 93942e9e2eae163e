"""What a learned version has shown beside the agent, as evidence for its promotion."""

from pathlib import Path

from freeze.runtime.folder import version_in
from freeze.runtime.folder.promotion import ShadowEvidence
from freeze.testing.error_bounds import bound_in_words
from freeze.text.wording import counted
from freeze_review.promotion.settings import TABLE, Settings
from freeze_review.promotion.standing import Check


def shadow_of(folder: Path) -> ShadowEvidence | None:
    """None if the folder has no such evidence, or only of other code than it now holds."""
    evidence = ShadowEvidence.read(folder)
    return evidence if evidence and evidence.code == version_in(folder) else None


def shadow_in_words(shadow: ShadowEvidence) -> str:
    trials = shadow.agreements + shadow.disagreements
    return (
        f"In shadow and in audits, on inputs that it was not compiled from, it agreed "
        f"{counted(shadow.agreements, 'time')}, stopped on {shadow.stops} and disagreed on "
        f"{shadow.disagreements}. By those, the share of runs that go wrong is "
        f"{bound_in_words(shadow.disagreements, trials)}."
    )


def in_shadow(shadow: ShadowEvidence, settings: Settings) -> Check:
    fix, tried = None, shadow.agreements + shadow.disagreements + shadow.stops
    if shadow.disagreements > settings.max_differences:
        fix = "Promote a later version. `freeze status` shows the disagreements."
    elif shadow.agreements < max(settings.min_runs, settings.min_agreement * tried):
        fix = (
            "Let it shadow more runs, and then run `freeze status`. min-runs under "
            f"{TABLE} is {settings.min_runs}, and min-agreement is {settings.min_agreement}."
        )
    return Check.made("agreement", shadow_in_words(shadow), fix)

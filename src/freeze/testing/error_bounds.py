"""How often a graph or a model may be wrong, for all that some trials show."""

import math

_DOUBT = 0.05


def error_bound(wrong: int, trials: int) -> float:
    """Clopper and Pearson's upper bound on the rate of errors, one-sided, at 95% confidence."""
    low, high = 0.0, 1.0
    while wrong < trials and high - low > 1e-9:
        rate = (low + high) / 2
        chance = sum(_chance(errors, trials, rate) for errors in range(wrong + 1))
        low, high = (rate, high) if chance > _DOUBT else (low, rate)
    return high


def trials_for(bound: float) -> int:
    """How many trials with no error bring the bound down to this."""
    return math.ceil(math.log(_DOUBT) / math.log1p(-bound))


def bound_in_words(wrong: int, trials: int) -> str:
    """Rounded up, so that it is still a bound."""
    share = math.ceil(1000 * error_bound(wrong, trials)) / 10
    return f"at most {share:g}%, at 95% confidence"


def _chance(errors: int, trials: int, rate: float) -> float:
    ways = math.log(math.comb(trials, errors))
    return math.exp(ways + errors * math.log(rate) + (trials - errors) * math.log1p(-rate))

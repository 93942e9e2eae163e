"""One run for each row of a table, such that giving the rows again repeats nothing."""

from freeze.batch.mapping import Mappable, Results
from freeze.batch.running import Target

__all__ = ["Mappable", "Results", "Target"]

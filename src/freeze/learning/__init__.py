"""`freeze.learn`: a task starts with the agent, and ends with a graph that has earned trust.

The `learner` gives each run to the one or the other. A `study` of a finished run makes `dry_runs`
of it, and compares their `conduct`. What that shows moves the `state` on, which `memory` keeps in
the store. `compiling` makes a version of the lessons, with the last one's script after a
`renaming`, and `familiar` stops it at the edge of its evidence. `status` tells a person all this.
"""

from freeze.learning.learner import Learner, learn
from freeze.learning.status import Status

__all__ = ["Learner", "Status", "learn"]

"""The inputs of one or many runs, read, typed and checked whole before anything runs."""

from freeze.inputs.checking import read_jobs
from freeze.inputs.intake import Expected, Intake
from freeze.inputs.jobs import Job, Jobs
from freeze.inputs.rows import Spelling

__all__ = ["Expected", "Intake", "Job", "Jobs", "Spelling", "read_jobs"]

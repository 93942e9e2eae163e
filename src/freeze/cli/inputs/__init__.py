"""The inputs of one or many runs, read and checked whole before anything runs."""

from freeze.cli.inputs.batch import Job, read_jobs
from freeze.cli.inputs.cells import Spelling

__all__ = ["Job", "Spelling", "read_jobs"]

"""The inputs of one or many runs, read and checked whole before anything runs."""

from freeze.cli.inputs.cells import Spelling
from freeze.cli.inputs.checking import read_jobs
from freeze.cli.inputs.jobs import Job, Jobs

__all__ = ["Job", "Jobs", "Spelling", "read_jobs"]

"""Runs a graph once for each row of a file, so that giving the command again repeats nothing."""

from freeze.cli.batch.running import jobs_for, run_batch

__all__ = ["jobs_for", "run_batch"]

"""Where a worker runs. Each back end is a few settings, and a way to move bytes."""

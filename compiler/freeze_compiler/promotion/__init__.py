"""The gate to production: its `settings`, and the `checks` that a graph must pass."""

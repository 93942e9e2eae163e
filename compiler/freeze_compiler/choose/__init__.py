"""Chooses among the judged drafts. The `contest` gives the `program` that becomes the graph."""

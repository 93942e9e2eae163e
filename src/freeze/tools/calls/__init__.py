"""What surrounds one call of a tool: its hooks, its limit, its thread and its faults."""

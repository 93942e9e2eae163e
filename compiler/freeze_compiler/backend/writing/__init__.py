"""Turns a draft's code into a graph's: its `statements`, its `asking` and its `early_calls`."""

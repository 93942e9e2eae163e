"""Runs that were logged elsewhere, on their way to becoming traces.

`files` finds the `runs` in `messages` or `spans`. `templates` gets a task and its inputs from their
requests, and `conversion` makes each a trace, with `results` and `failures` read from their text.
"""

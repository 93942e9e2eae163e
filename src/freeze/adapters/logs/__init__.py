"""Runs that were logged elsewhere, on their way to becoming traces.

`files` finds the `runs` in `messages` or in `spans`, which `platforms` makes of other tracers'
exports, and `fields` reads what a log says beside them. `inference` gets a template from their
requests, and `templates` reads their inputs by it. `conversion` makes each run a trace, with
`results` and `failures` read from their text.
"""

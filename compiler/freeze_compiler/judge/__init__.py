"""Runs drafts, and finished folders, on real CPython against the runs' tapes."""

"""Runs and steps, as the terminal shows them."""

"""Receive a delivery: a graph compiled by freeze."""

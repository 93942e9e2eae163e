"""Replays recorded runs through a graph, with no live tool or model. Generated tests use it."""

from freeze.testing.player import Replay, replay
from freeze.testing.recording import Decided, Recording
from freeze.trace import Call

__all__ = ["Call", "Decided", "Recording", "Replay", "replay"]

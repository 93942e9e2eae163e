"""The only tools that this graph may call, and what they return.

A row lists the keys that the graph uses. A result of another shape stops the run.
"""

from typing import Protocol, TypedDict


class Weather(TypedDict):
    temperature: float


class Air(TypedDict):
    index: int


class Tools(Protocol):
    def get_weather(self, city: str) -> Weather:
        """The weather in a city now, with the temperature in degrees Celsius."""

    def get_air_quality(self, city: str) -> Air:
        """The air quality index in a city now, and its main pollutant. Each call is
        billed.
        """

"""Finds the cities whose weather stands out, and checks the air there. The readings are made up."""

import csv
from dataclasses import dataclass
from pathlib import Path

import freeze

with (Path(__file__).resolve().parent / "readings.csv").open(encoding="utf-8") as file:
    READINGS = {row["city"]: row for row in csv.DictReader(file)}


@dataclass
class Weather:
    temperature: float
    sky: str


@dataclass
class Air:
    index: int
    pollutant: str


@freeze.tool(effect="read")
def get_weather(city: str) -> Weather:
    """The weather in a city now, with the temperature in degrees Celsius."""
    row = _reading(city)
    return Weather(float(row["temperature"]), row["sky"])


@freeze.tool(effect="read")
def get_air_quality(city: str) -> Air:
    """The air quality index in a city now, and its main pollutant. Each call is billed."""
    row = _reading(city)
    return Air(int(row["index"]), row["pollutant"])


def _reading(city: str) -> dict[str, str]:
    if city not in READINGS:
        raise LookupError(f"There is no station in {city!r}.")
    return READINGS[city]


task = freeze.Task(
    "Fetch the weather for {cities}. An outlier is a city whose temperature is more than {margin} "
    "degrees from the mean of them all. Fetch the air quality for the outliers alone, and answer "
    "with a dict from each outlier to its air quality index.",
    tools=[get_weather, get_air_quality],
)

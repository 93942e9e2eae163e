"""The steps of the task."""

from .state import State, Update
from .tools import Tools


def work_out_answer(state: State, tools: Tools) -> Update:
    """Look up the weather and the air quality, and work out the answer."""
    temperatures = {
        city: tools.get_weather(city=city)["temperature"] for city in state.cities
    }
    mean = sum(temperatures.values()) / len(temperatures)
    outliers = [
        city for city in state.cities if abs(temperatures[city] - mean) > state.margin
    ]
    return {
        "output": {
            outlier: tools.get_air_quality(city=outlier)["index"]
            for outlier in outliers
        }
    }

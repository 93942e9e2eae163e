# A second opinion: another program that fits the recorded runs. A write is made, or an answer
# given, only if the graph and this script both want it. It runs in the sandbox on the graph's
# reads and judgements, and its own writes are never made.
#
# If you change what the graph does, change this too, or delete the file to do without it.
#
# Inputs are variables and tools are functions, which no checker can see.
# ruff: noqa
# mypy: ignore-errors

if not cities:
    raise ValueError("There are no cities to compare.")
if len(set(cities)) != len(cities):
    raise ValueError(
        "A city is listed twice, and the task does not say if it counts twice."
    )

temperatures = {city: get_weather(city)["temperature"] for city in cities}
mean = sum(temperatures.values()) / len(temperatures)
outliers = [city for city in cities if abs(temperatures[city] - mean) > margin]
final_answer({city: get_air_quality(city)["index"] for city in outliers})

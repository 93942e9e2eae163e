"""A small classifier that stands in for the model at one decision, wherever it is sure.

It reads only a case's texts, with their numbers blanked. All else can only hold it back.
"""

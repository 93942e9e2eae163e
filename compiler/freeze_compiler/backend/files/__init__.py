"""A module for each file of a graph's folder, under that file's name."""

"""What a graph's files declare their types with, and the holding of values to those types."""

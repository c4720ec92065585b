"""The rungs that propose candidates: memory, search and model."""

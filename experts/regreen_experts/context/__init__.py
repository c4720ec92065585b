"""The context of a repair."""

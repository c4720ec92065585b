"""The `model` rung: a model rewrites the suspects, told what has already failed."""

from regreen_experts.strategies.model.strategy import ModelStrategy

__all__ = ["ModelStrategy"]

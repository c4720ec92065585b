"""What one task may still spend on models."""

import math

from regreen_experts.models.model import BudgetSpent
from regreen_experts.models.settings import ModelEntry, ModelSettings

_SHORTEST_REPLY = 64


class Budget:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._tokens = settings.max_tokens
        self._money = settings.max_cost or math.inf
        self.seconds = settings.max_seconds or math.inf

    def allowance(self, entry: ModelEntry, read: int) -> int:
        """How many tokens a model may write after reading `read`. Raises BudgetSpent."""
        if self.seconds <= 0:
            raise self._spent("max_seconds")
        tokens = self._tokens - read
        if tokens < _SHORTEST_REPLY:
            raise self._spent("max_tokens")
        money = self._money - cost(entry, read, 0)
        if (entry.input_price or entry.output_price) and money < cost(entry, 0, _SHORTEST_REPLY):
            raise self._spent("max_cost")
        return int(min(tokens, money / cost(entry, 0, 1))) if entry.output_price else tokens

    def spend(self, entry: ModelEntry, read: int, written: int, seconds: float) -> None:
        self._tokens -= read + written
        self._money -= cost(entry, read, written)
        self.seconds -= seconds

    def _spent(self, setting: str) -> BudgetSpent:
        return BudgetSpent(setting, getattr(self._settings, setting))


def cost(entry: ModelEntry, read: int, written: int) -> float:
    return (read * entry.input_price + written * (entry.output_price or 0)) / 1e6

"""Chat models behind one small interface. Importing this package loads no HTTP client."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from regreen_experts.models.model import (
    BudgetSpent,
    Message,
    Model,
    ModelStatus,
    Prompt,
    Reply,
    Request,
    Traits,
    count_tokens,
)
from regreen_experts.models.prompts import prompt_text
from regreen_experts.models.records import ask_for_record
from regreen_experts.models.settings import ModelEntry, ModelSettings, Stage

if TYPE_CHECKING:
    from regreen_experts.models.masking import Masking

__all__ = [
    "BudgetSpent",
    "Message",
    "Model",
    "ModelEntry",
    "ModelSettings",
    "ModelStatus",
    "Prompt",
    "Reply",
    "Request",
    "Stage",
    "Traits",
    "ask_for_record",
    "count_tokens",
    "find_model",
    "model_status",
    "prompt_text",
]


def find_model(
    settings: ModelSettings,
    stage: Stage,
    warn: Callable[[str], None] = lambda message: None,
    masking: "Masking | None" = None,
) -> Model | None:
    """The model for one task, with a fresh budget. `warn` hears of each fall down the chain."""
    if not settings.chain(stage):
        return None
    from regreen_experts.models.discovery import chain_for
    from regreen_experts.models.masking import Masking

    return chain_for(settings, stage, warn, masking or Masking())


def model_status(settings: ModelSettings, stage: Stage = "repair") -> ModelStatus:
    """Which model a stage would use. It generates nothing, and asks only local servers."""
    if not settings.chain(stage):
        return ModelStatus("", "Models are turned off.")
    from regreen_experts.models.discovery import status_of

    return status_of(settings, stage)

"""Python's part of the table of weights."""

from regreen_experts.languages.shared.edits.weights import weights_of

WEIGHTS = weights_of("python")
factor = WEIGHTS.factor

"""Python's part of the table of weights."""

from regreen_experts.languages.shared.edits.weights import Weights

WEIGHTS = Weights("python")
factor = WEIGHTS.factor

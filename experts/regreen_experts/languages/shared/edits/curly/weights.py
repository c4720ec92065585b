"""The part of the table of weights that these languages share."""

from regreen_experts.languages.shared.edits.weights import weights_of

factor = weights_of("curly").factor

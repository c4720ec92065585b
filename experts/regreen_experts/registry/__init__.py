"""The experts: named bundles of advice for a model, each for one field or kind of task.

The `Registry` reads each `Expert` from its file and says which ones a failure calls for. `gate`
routes a task in words to a `Pipeline`, `packages` installs and exports `.kwx` files, and `records`
keeps how each expert has fared.

    registry.for_evidence(index, failures=failures)  # the specialists, best first
"""

from regreen_experts.registry.expert import Expert, Pipeline, Tool
from regreen_experts.registry.registry import GENERALIST, Registry

__all__ = ["GENERALIST", "Expert", "Pipeline", "Registry", "Tool"]

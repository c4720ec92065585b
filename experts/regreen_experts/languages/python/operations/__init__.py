"""How a change in Python is read as operations.

`PythonCodebase` answers the shared readers, with `strings` for the names in `mock.patch` and the
like, and `modules` and `imports` for moves. The readers here are for Python alone: the shapes
of `results`, `parameters` and `fields` that are missing, and names that are `unbound` or `unused`.

    OPERATIONS.codebase(index).definitions("shop/cart.py")
"""

from regreen_experts.languages.python.operations.codebase import PythonCodebase
from regreen_experts.languages.python.operations.fields import missing_fields
from regreen_experts.languages.python.operations.indentation import unshifted_lines
from regreen_experts.languages.python.operations.members import moved_members
from regreen_experts.languages.python.operations.parameters import (
    outgrown_signatures,
    unpassed_parameters,
)
from regreen_experts.languages.python.operations.results import changed_results
from regreen_experts.languages.python.operations.unbound import unbound_names
from regreen_experts.languages.python.operations.unused import unused_names
from regreen_experts.languages.shared.operations.interface import Operations

OPERATIONS = Operations(
    PythonCodebase,
    (
        moved_members,
        changed_results,
        unbound_names,
        missing_fields,
        unshifted_lines,
        outgrown_signatures,
        unused_names,
        unpassed_parameters,
    ),
)

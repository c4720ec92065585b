"""How a change in Python is read as operations.

`PythonCodebase` answers the shared readers, with `strings` for the names in `mock.patch` and the
like, and `modules` and `imports` for moves. The readers here are for Python alone: `shapes` of
results, and names that a change has left `unbound`.

    OPERATIONS.codebase(index).definitions("shop/cart.py")
"""

from regreen_experts.languages.python.operations.codebase import PythonCodebase
from regreen_experts.languages.shared.operations.interface import Operations

OPERATIONS = Operations(PythonCodebase, ())

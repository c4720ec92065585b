"""What speaks against a patch in Python.

`PythonChecks` adapts the shared checks to Python's statements and doctests. It adds what only
Python has: handlers that hide an error (`concerns`), names that nothing binds (`soundness`), and
the proof that docstrings or type hints leave the code as it was (`same_tree`).

    CHECKS.unsound(Change("a.py", "", "x = y"))  # "It uses y, which a.py does not define..."
"""

from regreen_experts.languages.python.checks.python_checks import PythonChecks
from regreen_experts.languages.python.checks.vocabulary import VOCABULARY

CHECKS = PythonChecks(VOCABULARY)

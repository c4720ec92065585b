"""The search's edits for Python, guided by the values that the failing tests saw.

A `site.PythonSite` is one suspect. Its `scope` knows the names there and the types that they held,
its `clues` what the failures say, and its `cases` the conditions that it may have forgotten. Each
file in `families` turns those into mutations: after a ZeroDivisionError in `a / b`, for example,
`guards` adds `if b == 0: return 0` before it. `search.PythonEdits` puts them to work.
"""

from regreen_experts.languages.python.edits.search import PythonEdits

EDITS = PythonEdits()

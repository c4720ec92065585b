"""Shows Python to a model and reads its replies. `PythonReader` is the way in.

For a repair, `placer` finds where each definition goes, `layout` keeps the original's comments and
indentation, and `imports` adds what the new code needs. The writing tasks use `signatures`
(docstrings and annotations), `new_code` and `new_tests`.

    REPLIES.definitions(PYTHON, "def f(): ...\\n")  # {"f": "def f(): ...\\n"}
"""

from regreen_experts.languages.python.replies.reader import PythonReader

REPLIES = PythonReader()

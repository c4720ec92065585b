"""Special cases that the code may have forgotten, each as a `case.Case` with a weight.

`finder.Cases` gathers them for a statement: from the `variables` and the values that they held,
from the `hazards` of the statement itself, and from `precedents` in the file. For `items[0]`, one
is `Case(holds="not items", fails="items", subject="items")`.
"""

"""Finds the notes that bear on a query. Recalling nothing is better than recalling the wrong one.

`Recall` answers from the `LexicalIndex` at once, and blends in the `VectorIndex` if its embeddings
come in time. `relevance.py` scores one note, `ranking.py` chooses among them, and `duplicates.py`
tells whether a new note only repeats an old one. Callers go through `Memory`:

    memory.recall(Query("rounding errors in currency amounts"), wait=True)
"""

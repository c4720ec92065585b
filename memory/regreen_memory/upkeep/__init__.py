"""Keeps a memory worth reading as it grows.

`ageing.py` lowers the rank of unused notes and reports each `Finding` that needs mending.
`merging.py` plans a `Step` for each learned note, and `batches.py` stores or undoes those together.

    for finding in doctor(memory, examine, fix=False): ...
"""

"""The side of confinement that runs beside the tests, in any Python from 3.9 on.

It imports nothing else of Regreen and no library, since it may run behind a wrapper. `rules` reads
what one launch may do, and reports what it did. `linux` has the kernel enforce that, in any
language. `audit` enforces it inside Python, where the kernel can't.
"""

"""Regreen's side of a test process.

It runs in the project's interpreter, so it needs only Python 3.9 (and pytest 7, for pytest's
tests), and imports nothing else of Regreen. It talks in lines of JSON, which `messages.py` types.
`plugin.py` drives pytest and `discovery.py` unittest; a `Worker` serves requests in either.

    channel.send({"event": "started", "test": "test_cart.py::test_total"})
"""

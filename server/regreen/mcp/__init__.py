"""The Model Context Protocol: Regreen's memory and repairs, as tools for a coding assistant.

A `Tool` is a function with typed arguments; its name, arguments, answer and docstring are public.
`recalling.py` reads notes, `saving.py` writes them, and `running.py` runs the project's tests.
`ToolServer` admits a call by its `Guard`, runs it on a worker, and masks the secrets in the answer.

    serve(root, flags={}, guard=Guard(token="", calls_a_minute=60))
"""

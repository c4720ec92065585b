"""The Model Context Protocol: Regreen's memory and repairs, as tools for a coding assistant.

A `Tool` is a function with typed arguments, and `tools/` holds them all. `ToolServer` admits a
call by its `Guard`, runs it on a worker, and masks the secrets in the answer.

    serve(root, flags={}, guard=Guard(token="", calls_a_minute=60))
"""

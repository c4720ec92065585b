"""The language server. `handlers.py` lists every message and the function that handles it.

A `Session` holds one client's folders and documents, and a `Project` for each project in them.
Only the event loop changes those. A read takes a `View`, the code in the client's positions, to a
thread. Long work goes through `work.perform` to the project's worker. A command is a function:

    async def cancel(session: Session, argument: Nothing) -> Reply: ...

Imports run one way: handlers, then `session.py`, then `project.py` and `client.py`.
"""

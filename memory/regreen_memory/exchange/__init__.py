"""Notes to and from other files: our own export, and other tools' formats.

`importing.py` reads our JSON, DebugMind's cases or an AGENTS.md, and stores them as one batch.
`export.py` writes JSON that can be imported again, or a digest for people to read.

    bring_in(memory, read(Path("AGENTS.md"), read_log))
"""

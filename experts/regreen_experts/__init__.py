"""The engine: it locates a bug, proposes a fix and verifies it. It knows no editor or terminal.

Imports point down. From the top: `evaluation`, `learning`, `pipelines`, `registry`, `strategies`,
`verifier`, `locator`, `notes`, `models`, `context`, `runners`, `languages`, `evidence`, `vcs`,
`symbols`, `core`. To follow a repair, read `pipelines/repair.py`.

    repair = Repairer(runner, memory, passes, search, model=None).repair(Job(), index, (), 60)
    repair.status  # "fixed"
"""

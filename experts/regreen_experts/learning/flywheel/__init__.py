"""From successes to a new expert: draft -> validation -> backtest -> A/B -> promotion.

Runs of one `Kind` that went well let a model write a `Draft`. A `Backtest` repeats their tasks on
snapshots of the code, with the draft and without. The `Flywheel` keeps a project's drafts.

    draft = backtest.checked(job, draft, tasks)
    draft.detail  # "It solved 5 of 5 recorded tasks."
"""

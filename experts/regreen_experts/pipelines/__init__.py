"""The fixed sequences of steps: a repair, a task in words, and a diagnosis.

`repair.py`, `tasks.py` and `diagnose.py` each open with their diagram. The first two return a
`Repair`, the last a `Diagnosis`. A `Recording` hears a job's events and makes the `Trajectory`
that is kept of each run.

    repair = repairer.repair(job, index, ["tests/test_cart.py"], budget=60)
    print(repair.message, repair.patch.diff())
"""

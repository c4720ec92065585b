"""The plain records that pass between the runners, the locator, the strategies and the verifier.

A `Run` holds `Failure`s, and `Coverage` the lines that each test ran. A `Suspect` is a place that
may hold the fault. A `Candidate` is a proposed patch, and an `Attempt` is one with its verdict.

    run = session.run(job)
    run.failures[0].test  # "tests/test_cart.py::test_total"
"""

"""Runs a project's tests in scratch copies, and reports structured results.

A `Runner` opens a `Session` on one snapshot (`session.py`). Every session can run, trace and
screen; what only some packages' runners can do comes from `capabilities`. `project/` sends each
test to its package, `tools/` is what command-line runners share, and `confinement/` holds changed
code.

    with runner.open(index) as session:
        run = session.run(job, ["test_cart.py::test_total"], patch)
        inspector = session.capabilities("cart.py").inspector  # None for "cart.go"
"""

"""Python's `Watcher`: one process that stays warm from edit to edit.

`KeptProcess` holds a copy and a `LiveProcess`, which has imported the project and runs tests in
forks. `Reach` maps each test to the lines that it runs, `Due` orders the tests of an edit, and
`Affected` runs them. `Rest` works through a slow suite.

    watcher.take(index, {"shop/cart.py": text_before}, failing=[])
    watcher.run_due(job, print)
"""

"""Python: pytest, `unittest` and Django's test command, through `PytestRunner`.

Each test process runs the probe (`probe/`), which reports in typed messages. A `FreshRun` decides
verdicts. A warm `Worker` collects once and then swaps changed functions in, hundreds a second;
`IsolationChooser` says which edits may go that way. `WorkerPool` holds both kinds of process.
A session is for one `Member`: a folder whose tests run together, in one interpreter.

    with PytestRunner(permissions).open(index) as session:
        coverage = session.trace(job, failing, passing)
        results = session.screen(job, trials, failing)
"""

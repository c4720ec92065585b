"""The verdict on a patch that edits tests, by the same checks whoever proposed it.

`parts` splits it into what it does to the source and to the tests. The tests' part must stay in
`scope`, keep its `strictness` and write only steady `values`. Then the suite must pass, and on the
`earlier` source the updated tests must fail. `chance` repeats them where needed. `turns` pairs
a result that became an error with it, and `doubts` names what a person should look at.

    verify_update(job, context, candidate).verdict  # "fixed" stands for "updated"
"""

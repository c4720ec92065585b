"""Go: each folder with a `go.mod` is a package, whose tests `GoTest` runs.

`events.py` reads the output of `go test -json`, and coverage profiles give the lines that ran.

    session.run(job, ["cart_test.go::TestTotal[empty]"])  # go test -run=^TestTotal$/^empty$
"""

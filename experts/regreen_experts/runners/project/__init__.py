"""A project as its packages, each with the runner of its language.

`Packages` finds them by asking each `Toolchain` in `toolchains.py`. `ProjectRunner` splits a run
among them and merges the results. `Dependents` tells whether tests that could not run matter.
`workspaces.py` tells, before there is a root, which packages on the disk belong together.

    packages = Packages(sources, settings, builds)
    packages.of("api/cart_test.go::TestTotal").folder  # "api", where its go.mod is
"""

"""Rust: each workspace, or crate outside one, is a package, which `CargoTest` or `Nextest` runs.

`Suite` knows the members and features that a run of all tests builds. `output.py` reads the
compiler's and the harness's output; `modules.py` finds a test's file.

    session.run(job, ["src/cart.rs::tests::adds"])  # cargo test --workspace --lib -- tests::adds
"""

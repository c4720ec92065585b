"""Rust: each workspace, or crate outside one, is a package, whose tests `CargoTest` runs.

`output.py` reads the compiler's and the harness's output; `modules.py` finds a test's file.

    session.run(job, ["src/cart.rs::tests::adds"])  # cargo test --lib -- tests::adds
"""

"""Rust, whose source files may hold their own tests.

`syntax.RUST` marks what stands under `#[cfg(test)]` as test lines, and `checks` keeps those and
the doctests read-only. `names` leads from `crate::cart` to `src/cart.rs` or `src/cart/mod.rs`.
`edits` and `replies` give the shared code this language's words.
"""

"""What a patch's text shows against it. These checks only report; the verifier gives the verdict.

`PatchChecks` is what the verifier asks of a language, and answers it from the syntax tree.
`literals`, `conditions` and `answers` read the values that code writes out, in any grammar.
A language gives a `Vocabulary` of its own words, and overrides what it does another way:

    CHECKS = PatchChecks(Vocabulary(swallows="catch_unwind"))
    CHECKS.cheat(sources, change)  # "It swallows every exception."
"""

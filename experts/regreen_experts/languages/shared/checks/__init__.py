"""What a patch's text shows against it. These checks only report; the verifier gives the verdict.

`PatchChecks` is what the verifier asks of a language, and `TreeChecks` answers it from the syntax
tree. A language gives it a `Vocabulary` of its own words, and overrides what it does another way:

    CHECKS = TreeChecks(Vocabulary(swallows=r"\brecover \\( \\)"))
    CHECKS.cheat(sources, change)  # "It swallows every exception."
"""

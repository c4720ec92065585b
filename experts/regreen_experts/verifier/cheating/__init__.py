"""Ways of passing a test without mending the code, as a patch's text shows them in any language.

Each check yields `Objection`s, and `verifier.refusals.objections` runs them all. `Examples` holds
the failing tests' values. `overfitting`, `borrowed_values` and `numbers` find code that is built on
them, such as `if name == "walnut": return 987651`. `tricks` finds code that works on the test and
not on the result. `stand_ins` and `fallbacks` find a missing package or a warning that is hidden.
"""

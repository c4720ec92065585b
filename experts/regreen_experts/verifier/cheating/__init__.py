"""Ways of passing a test without mending the code, as a patch's text shows them in any language.

Each check yields `Objection`s. `fitting` finds answers to the test's own values, `tricks` finds
code that works on the test and not on the result, and `stand_ins` finds hidden trouble with the
environment. `verifier.refusals.objections` runs them all.
"""

"""`regreen eval`: measures recall and repairs on a file of cases. It leaves nothing in memory.

`cases` reads the user's file, and `staging` lays out each bug without writing a file. `search`
measures recall; `experiments` repairs the bugs, with an `Outcome` for each. `report` holds the
public keys of the result, and `plots` draws it.

    outcome = outcome_of(bug, repair, trajectory, memory=True, notes=12)
"""

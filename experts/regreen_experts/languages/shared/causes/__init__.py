"""What the causes ask of a language: how to read its errors, and how to shift its clock.

A language's folder declares `CauseRules` in its `causes`. `absences` reads from an error what the
code asked for in vain, and `calls` reads the arguments that a signature is worked out from.

    absences(failure)  # [Absence("keyword", "sep", "slug")]
"""

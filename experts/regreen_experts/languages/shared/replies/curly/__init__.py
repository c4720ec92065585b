"""Reads replies in the languages whose blocks stand in curly braces, as C's do.

A language subclasses `CurlyRules` for what is its own, mostly its imports. `CurlyReader` makes a
`ReplyReader` of that: `pieces` cuts a reply into definitions, `placer` finds their places, and
`layout` keeps the comments and indentation of the code that they replace.

    REPLIES = CurlyReader(JavaRules)
"""

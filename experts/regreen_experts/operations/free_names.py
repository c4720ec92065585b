"""The variables that a piece of code needs from the place at which it stands."""

import builtins
import keyword
import re

NAME = re.compile(r"[^\W\d]\w*")
_STRING = re.compile(r"""(?<![\w])[rbu]?("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
_FREE = re.compile(r"(?<![\w.])(?<!::)(?!f[\"'])([^\W\d]\w*)\b(?!=[^=]|!\()")
_EVERYWHERE = {*keyword.kwlist, "true", "false", "null", "nil", "undefined", "new", "this", "mut"}
_EVERYWHERE |= {"Math", "JSON", "Object", "String", "Number", "Some", "Ok", "const", "let", "var"}
_EVERYWHERE |= set(dir(builtins)) - {"id", "type", "input", "format", "filter", "dir", "help"}


def free_names(code: str) -> set[str]:
    return set(_FREE.findall(_STRING.sub("", code))) - _EVERYWHERE

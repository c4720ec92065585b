"""Writes the queries. Private words can't be listed, so only words known to be public get in."""

import builtins
import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Literal

from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.symbols import SymbolIndex

Intent = Literal["import", "version", "behaviour", "error"]

_KEYWORDS: dict[Intent, str] = {
    "behaviour": r"^(assertionerror|failed|timeout):",
    "import": r"importerror|modulenotfound|no module named|cannot import",
    "version": r"deprecat|removed|no longer|unexpected keyword|module \S+ has no attribute",
}
_ENDINGS: dict[Intent, tuple[str, str]] = {
    "import": ("import moved", "version"),
    "version": ("deprecated replacement", "changelog"),
    "behaviour": ("unexpected result", "documentation"),
    "error": ("fix", "documentation"),
}
_QUOTED = re.compile(r"""(?<!\w)(['"`])(.*?)\1(?!\w)""")
_TYPES = {"NoneType", "int", "float", "str", "bytes", "bool", "list", "dict", "set", "tuple"}
_METHODS = {name for kind in (str, list, dict, set) for name in dir(kind) if name[0] != "_"}
_MOST_WORDS = 14


def intent_of(failure: Failure) -> Intent:
    text = f"{failure.exception}: {failure.message[:500]}".lower()
    return next((intent for intent, words in _KEYWORDS.items() if re.search(words, text)), "error")


def queries_for(index: SymbolIndex, failure: Failure, suspects: Sequence[Suspect]) -> list[str]:
    """Two or three, the most telling first. None if nothing about the failure is public."""
    intent = intent_of(failure)
    places = [(frame.file, frame.line) for frame in failure.frames[-1:] if intent != "behaviour"]
    places += [(s.symbol.file, at.line) for s in suspects[:1] for at in s.lines[:5]]
    names = [name for file, line in places for name in _public_names(index, file, line)]
    api = " ".join(list(dict.fromkeys(names))[:3])
    exception = failure.exception.rpartition(".")[2]
    first, second = _ENDINGS[intent]
    queries = [f"{api} {first}", f"{api} {second}"] if api else []
    if intent != "behaviour" and _is_public_class(index, exception):
        error = " ".join([exception, *_public_words(index, failure.message, names)])
        queries = [error, *(queries or [f"{error} {first}"])]
    return [f"python {query}" for query in queries]


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(files(__package__).joinpath(f"{name}.txt").read_text("utf-8").split())


def _public_names(index: SymbolIndex, file: str, line: int) -> list[str]:
    """What one line uses of Python and of well-known libraries, as those spell it."""
    own = {part for name in index.files for part in PurePosixPath(name).with_suffix("").parts}
    public = (sys.stdlib_module_names | _listed("libraries")) - own
    imports = [i for i in index.outline(file).imports if i.module.partition(".")[0] in public]
    bound = {each.bound: each for each in imports}
    found = [f"{i.module} {i.name}".strip() for i in imports if i.line == line]
    for use in index.references(file):
        if use.line != line:
            continue
        if (source := bound.get(use.receiver)) and not source.name:
            found.append(f"{source.module} {use.name}")
        elif (source := bound.get(use.name)) and source.name and not use.receiver:
            found.append(f"{source.module} {source.name}")
        elif use.is_call and not index.definitions(use.name):
            is_built_in = use.name in (_METHODS if use.receiver else vars(builtins))
            found += [use.name] * is_built_in
    # Libraries come before what any code calls.
    return sorted(found, key=lambda name: " " not in name)


def _is_public_class(index: SymbolIndex, name: str) -> bool:
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z][a-z]+", name)
    is_plain = len(parts) > 1 and "".join(parts) == name
    is_plain = is_plain and _listed("words").issuperset(map(str.lower, parts))
    return (is_plain or name in vars(builtins)) and not index.definitions(name)


def _public_words(index: SymbolIndex, message: str, names: Sequence[str]) -> list[str]:
    """Quotes hold the user's data, unless they hold just a type or a library's name."""
    known = _TYPES | {word for name in names for word in (*name.split(), *name.split(".")[:1])}
    line = message.strip().partition("\n")[0][:500]
    line = _QUOTED.sub(lambda found: f" {found[2]} " if found[2] in known else " ", line)
    words = (word.strip(".,:;()") for word in re.split(r"""(?<!\w)['"]""", line)[0].split())
    kept = [w for w in words if w in known or w.lower() in _listed("words")]
    return [word for word in kept if word in known or not index.definitions(word)][:_MOST_WORDS]

"""Tells a patch that completes a change which crashes from one that cushions it.

To replace `rates.get(key, 0)` by `rates[key]` makes code crash too, and on purpose.
"""

import re
from collections import Counter
from collections.abc import Sequence

from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols.rows import (
    Words,
    forerunner,
    replacements,
)
from regreen_experts.vcs.timeline import Code, Step

_CUSHIONS = ("except", "catch", "suppress", "recover", "if", "or", "||", "??", "?.", "?", "getattr")
_MISFIT = re.compile(r"(Name|UnboundLocal|Import|NotFound|Attribute|Type|Reference)Error|unpack")
_NOTHING = re.compile(r"NoneType|of (undefined|null)|empty")
_IMPORTS = frozenset({"import", "use", "require"})


def finishes(
    change: Step,
    failures: Sequence[Failure],
    code: Code,
    earlier: list[Words],
    patched: list[Words],
) -> bool:
    """`earlier` and `patched` are today's `code` before the change, and with the patch."""
    now = code.rows
    was, has, gets = map(_words, (earlier, now, patched))
    if any(gets[word] > has[word] for word in _CUSHIONS):
        return False
    said = " ".join(f"{each.exception} {each.message[:600]}" for each in failures)
    fresh = gets - has
    for word in (word for word in has - was if word.isidentifier() and gets[word] < has[word]):
        # What the change wrote may go only if it is what the failure complains of.
        if not (fresh and word in said) and not any(is_typo(word, new) for new in fresh):
            return False
    is_misfit = all(f.phase == "collect" for f in failures) or bool(
        _MISFIT.search(said) and not _NOTHING.search(said)
    )
    brought = _words(change.after.rows) - _words(change.before.rows if change.before else [])
    gone = [row for row in earlier if row not in now]
    for old, new in replacements(now, patched):
        taken_up = (word for word in _words(new) - _words(old) if word in brought)
        if any(row not in earlier for row in old):
            is_narrowed = any(Counter(forerunner(row, gone) or ()) - Counter(row) for row in old)
            is_fine = (is_misfit or not is_narrowed) and _is_on_the_way(code, failures)
        elif old:
            is_fine = is_misfit or any(word[0].isalpha() or word[0] == '"' for word in taken_up)
        else:
            is_fine = is_misfit and (all(_IMPORTS.intersection(row) for row in new) or not gone)
        if not is_fine:
            return False
    return True


def _words(rows: list[Words]) -> Counter[str]:
    return Counter(word for row in rows for word in row)


def _is_on_the_way(code: Code, failures: Sequence[Failure]) -> bool:
    """To edit the change itself for a crash in its caller is to give the caller its old way."""
    symbol = code.symbol
    if symbol is None or any(not each.frames or each.phase == "collect" for each in failures):
        return True
    frames = (frame for each in failures for frame in each.frames if frame.file == code.file)
    return any(symbol.line <= frame.line <= symbol.end_line for frame in frames)

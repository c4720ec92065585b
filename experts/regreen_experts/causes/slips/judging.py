"""Tells the mending of a slip in a statement from a change to what its writer decided."""

import re

from regreen_experts.core.spelling import MISTAKEN, is_typo
from regreen_experts.symbols.rows import (
    END,
    Words,
    edits_between,
    forerunner,
    replacements,
)

_ORDER = MISTAKEN[0]
_ARITHMETIC = next(kind for kind in MISTAKEN if "+" in kind)
_REVERSING = {"not", "!", "and", "&&", "!=", "!==", "min", "Min", "any", "some"}
_CHOSEN = re.compile(r'[3-9]|\d[\d_.]+|".+"|[A-Z][A-Z_\d]+')
_CONDITIONS = frozenset({"if", "elif", "while", "case", "?"})
_NEGATIONS = (("not",), ("!",), ("-",))
_BY_ONE = (("+", "1"), ("-", "1"))
_FORGOTTEN = (("return",), ("await",), ("(", ")"), ("self", "."), ("this", "."))
_BRACKETS = frozenset("()")


def mends(earlier: list[Words], now: list[Words], patched: list[Words]) -> bool:
    """Whether a patch only corrects slips, in statements that were written since `earlier`."""
    gone = [row for row in earlier if row not in now]
    if [row for row in now if row != END] == [row for row in patched if row != END]:
        # Only the indentation differs, which is a slip if the block itself is new.
        return len([row for row in now if row not in earlier]) > 1
    known = {word for row in now for word in row}
    for old, new in replacements(now, patched):
        if len(old) != len(new):
            return False
        for row, mended in zip(old, new, strict=True):
            was = forerunner(row, gone) or ()
            if row in earlier:
                return False
            if (gone or not earlier) and not was and _is_other_start(row, mended):
                continue
            if idles_a_term(was, row, mended) or not _is_slip(was, row, mended, known):
                return False
            # Turned round, a new rule such as `if total < 20` misses the very case it was for.
            is_rule = was or (not gone and any(map(_CHOSEN.fullmatch, row)))
            if is_rule and _is_turned_round(row, mended):
                return False
    return True


def idles_a_term(was: Words, row: Words, mended: Words) -> bool:
    """Whether it edits a term that was added to a sum or a product, as `% 100` for `* 100`.

    With the rest as it was, an old test passes again only if that term comes to nothing.
    """
    added = replacements(was, row)
    if not was or any(old or _ARITHMETIC.isdisjoint((new[0], new[-1])) for old, new in added):
        return False
    edited = (word for old, _ in replacements(row, mended) for word in old)
    return all(word in _ARITHMETIC or word[0].isdigit() for word in edited)


def _is_other_start(row: Words, mended: Words) -> bool:
    """In code that was written anew, a count or a sum may begin at the wrong number."""
    changed = [word for a, b in edits_between(row, mended) for word in (*row[a], *mended[b])]
    is_idle = any(map(_is_idle, mended, mended[1:]))
    return row[0] != "return" and set(changed) <= {"0", "1"} and not is_idle


def may_miss_its_case(row: Words, mended: Words) -> bool:
    """Whether a condition may now hold for other cases altogether. To move a bound by one can't."""
    if _is_turned_round(row, mended):
        return True
    if _CONDITIONS.isdisjoint(row):
        return False
    for a, b in edits_between(row, mended):
        around = row[max(a.start - 1, 0) : a.stop + 1]
        words = {*row[a], *mended[b]} - _ORDER - {"+", "-"}
        if _ORDER.isdisjoint(around) or not all(word.isdigit() for word in words):
            return True
    return False


def _is_turned_round(row: Words, mended: Words) -> bool:
    for old, new in replacements(row, mended):
        words = {*old, *new}
        if words & _REVERSING or (words & _ORDER and len({word[0] for word in words}) > 1):
            return True
    return False


def _is_slip(was: Words, row: Words, mended: Words, known: set[str]) -> bool:
    """`was` is the statement that `row` was made from, if any."""
    if sorted(w for w in row if w not in _BRACKETS) == sorted(
        w for w in mended if w not in _BRACKETS
    ):
        # Two arguments in the other order, or brackets, unless the order is all that changed.
        return sorted(was) != sorted(row)
    spans = [(was[a], b) for a, b in edits_between(was, row)]
    written = {at for _, b in spans for at in range(b.start, b.stop)}
    # To put one word for another is a decision, and any third word undoes it as well.
    decided = {b.start for old, b in spans if len(old) == 1 == b.stop - b.start and len(spans) == 1}
    edits = edits_between(row, mended)
    for a, b in edits:
        old, new = row[a], mended[b]
        place = set(range(a.start, a.stop)) or {a.start - 1, a.start} & set(range(len(row)))
        if not place & written or place & decided:
            return False
        if len(old) == len(new) == 1:
            if not _is_mistaken(row, a.start, new[0], known):
                return False
        elif not _is_left_out(row, a, old, new):
            return False
    return len(edits) <= 2


def _is_mistaken(row: Words, at: int, new: str, known: set[str]) -> bool:
    old, before, after = row[at], "".join(row[at - 1 : at]), "".join(row[at + 1 : at + 2])
    if _is_idle(before, new) or _is_idle(new, after):
        return False
    if old[0].isdigit():
        is_result = before in ("return", "=") and not after
        # `/ 10` for `/ 100`.
        is_scale = before in ("*", "/", "//") and re.sub("[0.]", "", old) == re.sub("[0.]", "", new)
        return is_scale or (not is_result and any({old, new} <= kind for kind in MISTAKEN))
    if old in ("True", "False", "true", "false") and before != "return":
        return False
    if any({old, new} <= kind for kind in MISTAKEN):
        return new != "=" or old == ":="
    # Another variable may be read. To set another, or call another function, idles the line.
    is_variable = (
        old.isidentifier() and new.isidentifier() and after not in ("(", "=", "+=", "-=", "*=")
    )
    return (is_typo(old, new) and old[0] != '"') or (at > 0 and is_variable and new in known)


def _is_idle(sign: str, operand: str) -> bool:
    """`+ 0` and `* 1` leave a change in the text and take it out of the result."""
    sign = sign.removesuffix("=") if sign not in _ORDER else ""
    return (operand == "0" and sign in ("+", "-", "*")) or (
        operand == "1" and sign in ("*", "/", "//", "**", "%")
    )


def _is_left_out(row: Words, at: slice, old: Words, new: Words) -> bool:
    """A word or two that were forgotten, or are one too many."""
    if old and new:
        return False
    if (old or new) in _BY_ONE:
        # In a bound or an index. Elsewhere it adjusts a result.
        start = row[: at.start]
        depth = sum((word in "([") - (word in ")]") for word in start)
        is_bound = depth > 0 or not _ORDER.isdisjoint(row)
        return is_bound and not (new and start[-1:] and start[-1][0].isdigit())
    return (old or new) in _NEGATIONS or new in _FORGOTTEN

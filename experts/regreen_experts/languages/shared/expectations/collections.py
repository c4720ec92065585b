"""Writes collections: new ones, and old ones with other entries in the layout that they have."""

import re
from collections.abc import Sequence

from regreen_experts.core.patch import Edit, apply_edits
from regreen_experts.core.sources import line_end
from regreen_experts.evidence.comparison import Datum
from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.expectations.interface import Assertions, Collection, Declined

_WIDTH = 88
_LONGEST = 4000
_HOLDERS = ("list", "tuple", "set", "mapping", "object")


def spelled(assertions: Assertions, value: Datum, near: Code, label: str = "") -> str:
    """Any value, for the line on which `near` starts. It takes several lines if one is too long."""
    text = assertions.index.read(assertions.file_of(near))
    before = text.encode()[: near.start].decode().rpartition("\n")[2]
    margin = before[: len(before) - len(before.lstrip())]
    step = next(iter(re.findall(r"(?m)^(\t| {2,4})\S", text)), "    ")

    def written(own: Datum, margin: str, room: int) -> str:
        if own.kind == "other" or (own.kind == "name" and not own.text):
            what = f"an object of type `{own.text}`" if own.text else "a class"
            raise Declined(f"the new value holds {what}, which a test can't spell")
        if own.kind not in _HOLDERS:
            return assertions.spelled(own, near)
        opening, closing = assertions.brackets(own)
        labels = [assertions.label(key, own.kind, near) for key in own.keys]
        pairs = list(zip(labels or [""] * len(own.items), own.items, strict=True))
        if own.kind == "object":
            bare = _positional(assertions, own, near)
            pairs = [("" if at < bare else name, item) for at, (name, item) in enumerate(pairs)]
            last = max((at for at, item in enumerate(own.items) if not item.is_default), default=-1)
            pairs = [pair for pair in pairs[: last + 1] if not (pair[0] and pair[1].is_default)]
        line = ", ".join(name + written(item, margin, _LONGEST) for name, item in pairs)
        if len(line) + len(opening) < room or not pairs:
            return opening + line + "," * (own.kind == "tuple" and len(pairs) == 1) + closing
        inner = margin + step
        rows = (name + written(item, inner, _WIDTH - len(inner + name)) for name, item in pairs)
        lines = "".join(f"\n{inner}{row}," for row in rows)
        return f"{opening.strip()}{lines}\n{margin}{closing.strip()}"

    result = label + written(value, margin, max(_WIDTH - len(before + label), 30))
    if len(result) > _LONGEST and not value.is_string:
        raise Declined("the new value is too large to write into a test")
    return result.replace("\n", line_end(text))


def _positional(assertions: Assertions, value: Datum, near: Code) -> int:
    """How many arguments a neighbour of the same class is given by position."""
    for code in near.walk():
        if (made := assertions.collection(code)) and made.callee.text == value.text:
            return sum(entry.key is None for entry in made.entries)
    return 0


def relisted(
    assertions: Assertions, collection: Collection, wanted: Sequence[int | str], edits: list[Edit]
) -> list[Edit]:
    """`wanted` has the position of each entry that stays, and the text of each new one.

    Of `edits`, those within the collection become a part of the one edit that this adds.
    """
    code, entries, file = collection.code, collection.entries, assertions.file_of(collection.code)
    data = assertions.index.read(file).encode()
    is_bare = bool(entries) and entries[0].whole.start == code.start
    start, end = (code.start, code.end) if is_bare else (code.start + 1, code.end - 1)
    inner = [e for e in edits if e.file == file and start <= e.start and e.end <= end]
    ends, starts = (
        [start, *(e.whole.end for e in entries)],
        [*(e.whole.start for e in entries), end],
    )
    gaps = [data[low:high].decode() for low, high in zip(ends, starts, strict=True)]
    has_last_comma = bool(entries) and gaps[-1].lstrip().startswith(",")
    # A gap's first line ends the entry before it, and the rest leads to the next.
    split = [re.split(r"(?=\r?\n)", re.sub(r"^\s*,", "", gap), maxsplit=1) for gap in gaps]
    tails = [parts[0] if len(parts) > 1 else "" for parts in split]
    leads = [parts[-1] for parts in split]
    usual = leads[1] if len(entries) > 1 else leads[0] if "\n" in leads[0] else " "
    usual = re.sub(r"(?s)^.*?(?=\r?\n[ \t]*$)", "", usual, count=1)
    is_tuple = collection.kind == "tuple"
    if is_tuple and "\n" not in leads[-1] and 1 in (len(wanted), len(entries)):
        has_last_comma = False
    text = tails[0]
    for at, own in enumerate(wanted):
        lead, body, tail = usual, str(own), ""
        if isinstance(own, int):
            whole = entries[own].whole
            mine = (e for e in inner if whole.start <= e.start and e.end <= whole.end)
            shifted = [Edit(file, e.start - whole.start, e.end - whole.start, e.text) for e in mine]
            body, tail = apply_edits(whole.text.encode(), shifted).decode(), tails[own + 1]
            lead = leads[own] if own or "\n" in leads[0] else usual
        if at == 0 and "\n" not in leads[0]:
            lead = leads[0]
        has_comma = at + 1 < len(wanted) or has_last_comma or (is_tuple and len(wanted) == 1)
        text += lead + body + "," * has_comma + tail
    text = text + leads[-1] * bool(entries) if wanted else "()" * is_bare
    return [*(e for e in edits if e not in inner), Edit(file, start, end, text)]

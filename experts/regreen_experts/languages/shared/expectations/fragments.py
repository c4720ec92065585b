"""The new substring, prefix, suffix, item or pattern for an assertion that checks only a part."""

import re
from contextlib import suppress
from difflib import SequenceMatcher

from regreen_experts.evidence.comparison import Comparison, Datum
from regreen_experts.languages.shared.expectations.differences import differences, moved, words
from regreen_experts.languages.shared.expectations.interface import Declined

_LEAST_LIKENESS = 0.5
_LONGEST = 200_000
_PAIRS = ("''", '""', "``", "()", "[]", "{}")
_ATOM = re.compile(
    r"(?s)(\\[^\w\n]|\\n|[^\\^$|()[\]{}*+?])(?![*+?{])|\\.|\[(?:\\.|[^]])*]|\{[\d,]*}|\(\?[a-z]*[:)]?|."
)
_UNFIT = "its pattern `{}` can't be made to fit the new text"
_GONE = "nothing like {} is left in the result"


def new_fragment(comparison: Comparison, earlier: Datum | None) -> Datum:
    """`earlier` is the whole value as it was before the change, if that is known."""
    old, whole, relation = comparison.expected, comparison.actual, comparison.relation
    if not whole.is_string:
        return _item(old, whole, earlier)
    if not old.is_string or len(whole.text) > _LONGEST:
        raise Declined("it checks only a part of the result")
    before = earlier.text if earlier and earlier.is_string else None
    if relation == "matches":
        try:
            return Datum(old.kind, _pattern(old.text, whole.text, before))
        except Declined:
            if before is None or not _is_found(old.text, before):
                raise
            return Datum(old.kind, _spelled_out(old.text, whole.text, before))
    at = -1 if before is None else (before.rfind if relation == "ends" else before.find)(old.text)
    start, end = _found(old.text, whole.text, before, at)
    start = 0 if relation == "starts" else start
    end = len(whole.text) if relation == "ends" else end
    return Datum(old.kind, whole.text[start:end])


def _item(old: Datum, whole: Datum, earlier: Datum | None) -> Datum:
    """The one that took its place."""
    if earlier and old in earlier.items:
        pairs = SequenceMatcher(None, earlier.items, whole.items, autojunk=False).get_opcodes()
        at = earlier.items.index(old)
        for tag, start, end, low, high in pairs:
            if tag == "replace" and start <= at < end and end - start == high - low == 1:
                return whole.items[low]
    new = [item for item in whole.items if not earlier or item not in earlier.items]

    def likeness(item: Datum) -> float:
        mine, other = ("\0".join(part.text for part in own.walk()) for own in (old, item))
        return SequenceMatcher(None, mine, other).ratio() if item.kind == old.kind else 0

    if new and likeness(best := max(new, key=likeness)) > _LEAST_LIKENESS:
        return best
    raise Declined(_GONE.format(f"`{old.text}`" if old.text else "the expected item"))


def _found(old: str, whole: str, before: str | None, at: int) -> tuple[int, int]:
    """Where the fragment's successor is. `at` is where the fragment was in the text before."""
    spans = [_nearest(old, whole)]
    if before is not None and at >= 0:
        spans.insert(0, _followed(old, whole, before, at))
    for start, end in spans:
        start, end = _balanced(old, whole, start, end)
        new = whole[start:end]
        is_new = before is None or at < 0 or new not in before
        if is_new and 2 * len(new.strip()) >= len(old.strip()) > 0:
            return start, end
    if before is not None and at >= 0 and (line := _line(old, whole, before, *spans[0])):
        return line
    raise Declined(_GONE.format(f"`{old.strip()[:60]}`"))


def _followed(old: str, whole: str, before: str, at: int) -> tuple[int, int]:
    end = at + len(old)
    low, high = moved(differences(before, whole), at, end)
    if low == high:
        return low, high
    if "\n" not in old.strip("\n") and "\n" in whole[low:high].strip("\n"):
        # What replaced it may have replaced the lines around it too.
        lines = list(re.finditer(r".+", whole[:high]))
        inside = (line for line in lines if line.end() > low)
        best = max(inside, key=lambda line: SequenceMatcher(None, old, line[0]).ratio())
        low, high = max(low, best.start()), best.end()
    # What reached the end of its line still does, unless much was added there.
    start, stop = whole.rfind("\n", 0, low) + 1, (whole + "\n").find("\n", high)
    if before[at - 1 : at] in ("", "\n") and low - start <= 2:
        low = start
    if before[end : end + 1] in ("", "\n") and not old.endswith("\n") and stop - high <= 2:
        high = stop
    while low < high and whole[low].isspace() and not old[0].isspace():
        low += 1
    while low < high and whole[high - 1].isspace() and not old[-1].isspace():
        high -= 1
    return low, high


def _line(old: str, whole: str, before: str, low: int, high: int) -> tuple[int, int] | None:
    """Where the fragment only lost words, as much of its line as shows that they are gone."""
    if not re.search(r"\w", whole[low:high]):
        return None
    start, stop = whole.rfind("\n", 0, low) + 1, (whole + "\n").find("\n", high)
    after = [high + found.end() for found in re.finditer(r"\S+", whole[high:stop])]
    ahead = [start + found.start() for found in re.finditer(r"\S+", whole[start:low])]
    spans = [*((low, end) for end in after), *((own, high) for own in reversed(ahead))]
    spans += [(start, stop), (low, stop + 1), (max(start - 1, 0), high)]
    fitting = ((a, b) for a, b in spans if whole[a:b] not in before and 2 * (b - a) >= len(old))
    return next(fitting, None)


def _nearest(old: str, whole: str) -> tuple[int, int]:
    """The stretch of words that is most like it."""
    wanted, given = words(old), words(whole)
    known = {word.lower() for word in wanted if word.isalnum()}
    best, span = _LEAST_LIKENESS, (0, 0)
    anchors = [at for at, word in enumerate(given) if word.lower() in known][:50]
    folded = [word.lower() for word in wanted]
    for anchor in anchors if len(wanted) < 400 else ():
        guess = anchor - folded.index(given[anchor].lower())
        first = max(0, guess - len(wanted) // 2 - 1)
        window = [word.lower() for word in given[first : guess + 2 * len(wanted)]]
        blocks = SequenceMatcher(None, folded, window, autojunk=False).get_matching_blocks()
        blocks = [b for b in blocks if any(map(str.isalnum, folded[b.a : b.a + b.size]))]
        if not blocks:
            continue
        low = max(0, first + blocks[0].b - blocks[0].a)
        high = first + blocks[-1].b + len(wanted) - blocks[-1].a
        text = "".join(given[low:high])
        text = text if "\n" in old else max(text.split("\n"), key=len).strip() or text
        if (likeness := SequenceMatcher(None, old.lower(), text.lower()).ratio()) > best:
            start = whole.index(text, len("".join(given[:low])))
            best, span = likeness, (start, start + len(text))
    return span


def _balanced(old: str, whole: str, start: int, end: int) -> tuple[int, int]:
    """With the other quote or bracket of a pair, if that is just outside."""
    for opening, closing in ((pair[0], pair[1]) for pair in _PAIRS if start < end):
        own, other = (_excess(text, opening, closing) for text in (whole[start:end], old))
        if own != other and whole[end : end + 1] == closing:
            end += 1
        elif own != other and whole[start - 1 : start] == opening:
            start -= 1
    return start, end


def _excess(text: str, opening: str, closing: str) -> int:
    return (
        text.count(opening) % 2 if opening == closing else text.count(opening) - text.count(closing)
    )


def _pattern(pattern: str, whole: str, before: str | None) -> str:
    """Its plain stretches follow the text. Its wildcards, groups and anchors stay."""
    stretches: list[tuple[str, str]] = []
    for atom in _ATOM.finditer(pattern):
        plain = "" if atom[1] is None else "\n" if atom[1] == r"\n" else atom[1][-1]
        if plain and stretches and stretches[-1][1]:
            stretches[-1] = stretches[-1][0] + atom[0], stretches[-1][1] + plain
        else:
            stretches.append((atom[0], plain))
    is_lax = bool(re.search(r"(?<!\\)\.(?![*+?{])", pattern)) and r"\." not in pattern
    for is_anchored in (False, True):
        parts = []
        for at, (source, plain) in enumerate(stretches):
            is_first = is_anchored and at > 0 and stretches[at - 1][0] in ("^", r"\A")
            is_last = is_anchored and stretches[at + 1 :][:1] in ([("$", "")], [(r"\Z", "")])
            if plain and (is_first or is_last or not _is_found(source, whole)):
                start = whole.find(plain)
                end: int | None = start + len(plain)
                if start < 0:
                    start, end = _found(plain, whole, before, (before or "").find(plain))
                text = whole[0 if is_first else start : None if is_last else end]
                source = as_pattern(text, is_lax=is_lax)
            parts.append(source)
        if (new := "".join(parts)) != pattern and _is_found(new, whole):
            return new
    raise Declined(_UNFIT.format(pattern[:60]))


def _spelled_out(pattern: str, whole: str, before: str) -> str:
    """What took the place of the text that it matched, with no wildcard."""
    found = next(re.finditer(pattern, before))
    start, end = _found(found[0], whole, before, found.start())
    start = start if found.start() else 0
    head, tail = "^" * pattern.startswith("^"), "$" * bool(re.search(r"(?<!\\)\$$", pattern))
    new = head + as_pattern(whole[start:end], is_lax=False) + tail
    if not _is_found(new, whole):
        raise Declined(_UNFIT.format(pattern[:60]))
    return new


def _is_found(pattern: str, text: str) -> bool:
    with suppress(re.error):
        return re.search(pattern, text) is not None
    return False


def as_pattern(text: str, *, is_lax: bool) -> str:
    """A lax one leaves its dots as they are."""
    special = r"[\\^$|()[\]{}*+?]" if is_lax else r"[\\^$|()[\]{}*+?.]"
    return re.sub(special, r"\\\g<0>", text).replace("\n", r"\n")

"""Reads from a library's message which name it retires, and which it offers in its place."""

import re

RETIRED = re.compile(r"(?i)deprecat|\b(removed|renamed|moved|replaced|superseded|obsolete)\b")

_NAME = r"""(?P<quote>[`'"]*)\.?(?P<new>[A-Za-z_$][\w$]*(?:\.[\w$]+)*)(?P<call>\([^()]*\))?[`'"]*"""
_KIND = r"(?: (?:method|function|class|argument|parameter|keyword|option))?"
_OFFERS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"\b(?:[Uu]se|[Cc]all|[Pp]refer|[Ii]mport) (?:the )?(?:builtin )?"
        rf"{_NAME}{_KIND}(?P<sure> instead)?",
        rf"\b(?:in favou?r of|(?:renamed|moved) to|(?:replaced|superseded) (?:by|with))"
        rf"(?P<sure>) (?:the )?{_NAME}",
        rf"\b[Uu]se [^.:]*: (?P<sure>){_NAME}",
    )
)
_PLAIN_WORDS = frozenset({"a", "an", "it", "this", "that", "new", "another", "something", "one"})
_NO_SWAP = re.compile(r" (attribute|property|module|package|objects?)\b")


def successor_in(message: str, old: str) -> str:
    """The name to write in place of `old`, perhaps with its module. Empty if it offers none."""
    if not RETIRED.search(message):
        return ""
    for found in (found for offer in _OFFERS for found in offer.finditer(message[:1000])):
        new = found["new"]
        is_code = found["quote"] or found["call"] or re.search(r"[._]|[a-z][A-Z]", new)
        is_name = is_code or (found["sure"] is not None and new not in _PLAIN_WORDS)
        if not is_name or new == old or _NO_SWAP.match(message, found.end()):
            continue
        is_module = found[0].startswith("moved") and new.islower() and not new.endswith(old)
        return f"{new}.{old}" if is_module else new
    return ""


def retired_names(message: str) -> list[str]:
    """The words that may be the old name, the likeliest first."""
    offers = [found.start() for offer in _OFFERS if (found := offer.search(message, 1))]
    head = message[: min([*offers, 300])]
    if is_retired := re.search(r" (is|are|was|has been) ", head):
        before, after = head[: is_retired.start()], head[is_retired.end() :]
    else:
        before, after = head, ""
    quoted = re.findall(r"""[`'"](?:[\w$]+\.)*([\w$]+)(?:\(\))?[`'"]""", before + after)
    return [*quoted, *reversed(re.findall(r"[A-Za-z_$][\w$]*", before))]

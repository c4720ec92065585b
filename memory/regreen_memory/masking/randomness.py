"""Tells what a generator made from what a person would write in prose, code or a test."""

import re

_SEPARATORS = re.compile(r"[-_.,:/\\@=+\s]+")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\w\s]")
_WORDS = re.compile(
    r"(?:[A-Za-z][a-z]{0,15}(?:[A-Z][a-z]{2,15})*|[A-Z]{0,16})\d*"
    r"|[A-Z][a-z]{0,15}\d+(?:[A-Z][a-z]{2,15}){2,}"
)
_PLACEHOLDER = re.compile(
    r"(?i)(?:(?:my|your|the|a|an|some|super|top|not|very|real|test(?:ing)?|dev(?:elopment)?|local"
    r"|prod(?:uction)?|demo|dummy|fake|sample|example|default|insecure|change|replace|me|this|it"
    r"|here|todo|pass(?:w(?:or)?d)?|pwd?|secret|token|key|api|access|user(?:name)?|admin|root|guest"
    r"|postgres(?:ql)?|mysql|mongo|redis|minio|django|db|app|foo|bar|empty|true|false|yes|no|on|off"
    r"|none|null|nil|(?:en|dis)abled|required|optional|basic|bearer|x|redacted)[-_. ]?){1,6}"
    r"|[x*.]+|\$\w+|\$?\{.*\}|\$\(.*\)?|<.*>|%(?:\(\w+\))?[sv]|\[redacted[-\d]*\]"
)


def is_placeholder(text: str) -> bool:
    """Whether it is a switch, a template's field, or one of the passwords that everybody knows."""
    return bool(_PLACEHOLDER.fullmatch(text))


def is_wordy(text: str) -> bool:
    """Whether it is made of words and numbers, as `hunter2` and `us-east-1` are."""
    return all(_WORDS.fullmatch(piece) for piece in _SEPARATORS.split(text))


def is_random(text: str) -> bool:
    """Whether a stretch of it keeps changing between letters, digits, cases and signs."""
    for piece in _SEPARATORS.split(text):
        if len(piece) >= 8 and piece.isascii() and re.search(r"\w", piece) and not is_wordy(piece):
            runs = len(_RUN.findall(piece))
            has_digit = any(map(str.isdigit, piece))
            if (runs >= 4 and len(piece) < 3.4 * runs) or (has_digit and len(piece) >= 20):
                return True
    return False

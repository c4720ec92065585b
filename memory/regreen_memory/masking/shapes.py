"""Finds the secrets that show what they are: by a vendor's prefix, or by what stands before them.

Code and its tests pass through here too, so `password = read()` and `password="hunter2"` stay.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from regreen_memory.masking.occurrences import Span
from regreen_memory.masking.randomness import is_placeholder, is_random, is_wordy

_PREFIXES = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "dckr_pat_"),
    *("xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "shpat_", "shpss_", "sq0csp-"),
    *("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "dop_v1_", "sbp_", "lin_api_"),
    *("sk-", "gsk_", "xai-", "pplx-", "hf_", "r8_", "pypi-", "npm_", "AIza", "GOCSPX-", "ya29."),
    *("hvs.", "SG.", "AGE-SECRET-KEY-"),
)
_NAME = r"(?:passw(?:or)?d|passphrase|secret|(?:api|access|private|secret|account)[_-]?key)"
_NAME_CUES = ("passw", "passphrase", "secret", "key")
_NOT_CODE = r"(?![(\[,)]|\.[A-Za-z_])"
_KEY_START = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9/][A-Za-z0-9+/=]{19,}|[A-Za-z0-9+/=]++(?=[\s\\n'\"+]*-----END)")
_LONGEST_KEY = 8000


def _is_chosen(value: str) -> bool:
    """Whether it is a password, and not a variable that holds one or a stand-in for one."""
    is_variable = is_wordy(value) and re.search(r"(?i)pass|pw|secret|key|token", value)
    return not (is_placeholder(value) or is_variable or (value.isdigit() and len(value) < 6))


def _is_chosen_with_digit(value: str) -> bool:
    is_type = re.fullmatch(r"(?i)(?:u?int|float|bytes|str|sha|base|uuid)\d+", value)
    return _is_chosen(value) and any(map(str.isdigit, value)) and not is_type


def _is_token(value: str) -> bool:
    return not is_wordy(value)


_Shape = tuple[tuple[str, ...], str, Callable[[str], bool]]
"""Words in lower case, one of which its line must hold; a pattern; a test of its one group."""

_VENDORS = "|".join(map(re.escape, _PREFIXES))
_PREFIX_CUES = tuple(prefix.lower() for prefix in _PREFIXES)
_SHAPES: tuple[_Shape, ...] = (
    (
        _PREFIX_CUES,
        rf"(?:\b|(?<=\\n))((?:{_VENDORS})[\w-]{{16,}}(?:\.[\w-]{{20,}})?)",
        _is_token,
    ),
    (_PREFIX_CUES, rf"\b((?:{_VENDORS})[\w-]{{2,40}}(?:\.\.\.|…)[\w-]*)", _is_token),
    (("akia", "asia"), r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b", bool),
    (("eyj",), r"\b(eyJ[\w-]{8,500}\.[\w-]{8,}\.[\w-]*)", bool),
    (("://",), r"://[^\s/:@]{0,200}:([^\s/]{1,200})(?=@)", lambda v: not is_placeholder(v)),
    (("@tcp(", "@unix("), r"\w:([^\s/:'\"]{1,200})@(?:tcp|unix)\(", _is_chosen),
    (("jdbc:oracle:",), r"jdbc:oracle:\w+:[\w.$-]+/([^\s/'\"]{1,200})@", _is_chosen),
    (("hooks.slack",), r"hooks\.slack\.com/services/([\w/]+)", bool),
    (("/api/webhooks/",), r"/api/webhooks/\d+/([\w-]{30,})", bool),
    (("bearer",), r"(?i)\bbearer +([\w.~+/=-]{8,})", _is_token),
    (
        ("authorization",),
        r"(?i)\bauthorization['\"\]]{0,2}[ :=,]{1,4}b?['\"]?(?:basic|token) +([\w.~+/=-]{8,})",
        _is_token,
    ),
    (
        (*_NAME_CUES, "token"),
        rf"(?i)(?:{_NAME}|token)['\"]?\]? {{0,9}}(?::(?: str =|=)?|=[>=]?) {{0,9}}"
        r"b?['\"]([^'\"\s{$][^'\"\s]{7,500})['\"]",
        lambda value: is_random(value) and not re.search(r"[\\{}|]|\[.+\]", value),
    ),
    (
        (*_NAME_CUES, "token", "_pass", "_pwd"),
        rf"(?:{_NAME.upper()}|TOKEN|_PASS|_PWD)=(?![$'\"{{])([^\s'\"`()\[\],]++)(?![(\[])",
        lambda value: _is_chosen(value) and not re.fullmatch(r"[a-z_]+(\.\w+)+", value),
    ),
    (
        (*_NAME_CUES, "token", "pwd=", "sig="),
        rf"(?i)(?:[?&;]|--)[\w-]{{0,30}}(?:{_NAME}|token|pwd|sig)=(?![${{\[])([^\s&;'\"`]+)",
        _is_chosen,
    ),
    (_NAME_CUES, rf"(?i)(?:--password|{_NAME} is) ([^\s'\"`]{{6,}})", _is_chosen_with_digit),
    (
        _NAME_CUES,
        rf"(?i){_NAME}(?:: ?|=| = )([\w/+!@#%^*=-]{{6,}}+){_NOT_CODE}",
        _is_chosen_with_digit,
    ),
    (("token",), rf"(?i)token(?:: ?|=| = )([\w/+!@#%^*=-]{{8,}}+){_NOT_CODE}", is_random),
    (_NAME_CUES, rf"(?i){_NAME}=([\w!@#%^*-]{{4,}}+){_NOT_CODE}", _is_chosen),
)


def shaped_in(text: str) -> Iterator[Span]:
    # Patterns are slow and plain searches are fast, so a pattern sees only the lines with its cue.
    lowered = text.encode("ascii", errors="replace").decode().lower()
    lines = cache(lambda cues: {line for cue in cues for line in _lines_with(cue, lowered)})
    for cues, pattern, is_secret in _SHAPES:
        for start, end in lines(cues):
            matches = _compiled(pattern).finditer(text, start, end)
            yield from (found.span(1) for found in matches if is_secret(found[1]))
    reached = 0
    for header in _KEY_START.finditer(text):
        start, limit = max(header.end(), reached), header.end() + _LONGEST_KEY
        footer = text.find("-----END", start, limit)
        reached = footer + len("-----END") if footer >= 0 else limit
        rows = _KEY_LINE.finditer(text, start, reached)
        yield from (row.span() for row in rows if _is_token(row[0]))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _lines_with(cue: str, text: str) -> Iterator[Span]:
    end = 0
    while (at := text.find(cue, end)) >= 0:
        end = text.find("\n", at)
        end = len(text) if end < 0 else end
        yield text.rfind("\n", 0, at) + 1, end

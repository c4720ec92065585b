"""Words that the code shares with the failing test and its message."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import function_id
from regreen_experts.locator.evidence import Clue, Site
from regreen_experts.symbols.ids import test_symbol

_MOST_TESTS = 8
_STEM = 5
_ENOUGH_NAMES = 5
_EVERYWHERE = frozenset(
    {"self", "None", "True", "False", "in", "for", "if", "not", "is", "and", "or", "return", "def"}
    | {"this", "null", "nil", "true", "false", "let", "const", "var", "new", "func", "fn"}
)


def to_test(context: Context, sites: Sequence[Site]) -> list[Clue]:
    text = _test_code(context)
    return _handed_down(sites, _alike(context, sites, text, "reads like the failing test"))


def same_names(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Options, fields and values that the test spells just as the lines that it runs do."""
    names = set(re.findall(r"\w+", _test_code(context))) - _EVERYWHERE
    ran = (re.findall(r"\w+", " ".join(site.texts(context.index).values())) for site in sites)
    # One shared name is mostly the argument that the test passes.
    beyond_one = (max(0, len(names.intersection(own)) - 1) for own in ran)
    return [Clue(min(1, count / (_ENOUGH_NAMES - 1))) for count in beyond_one]


def to_message(context: Context, sites: Sequence[Site]) -> list[Clue]:
    text = " ".join(f"{f.exception} {f.message[:500]}" for f in context.failures[:_MOST_TESTS])
    return _alike(context, sites, text, "shares words with the failure's message")


def by_name(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """A test is often named after what it tests, and its file after the class."""
    tests = [failure.test for failure in context.failures]
    names = _stems(" ".join(function_id(test).rpartition("::")[2] for test in tests))
    ids = _stems(" ".join(test.rpartition("/")[2] for test in tests))
    qualified = _shared([_stems(site.symbol.name) for site in sites], ids)
    clues = []
    for site, score in zip(sites, qualified, strict=True):
        symbol = site.symbol
        own = _stems(symbol.name if symbol.name.endswith("__") else symbol.short_name)
        share = len(own & names) / max(1, len(own))
        reason = "the failing test is named after it" if share == 1 else ""
        clues.append(Clue((share + score) / 2, reason))
    return _handed_down(sites, clues)


def _test_code(context: Context) -> str:
    tests = (test_symbol(context.index, f.test) for f in context.failures[:_MOST_TESTS])
    return " ".join(context.index.text(test) for test in tests if test)


def _handed_down(sites: Sequence[Site], clues: list[Clue]) -> list[Clue]:
    """A test speaks of the function that it calls, and so of the tables that this one reads."""
    by_line = {
        (site.symbol.file, line): clue.strength
        for site, clue in zip(sites, clues, strict=True)
        if site.direct
        for line in site.failing
    }
    return [
        replace(clue, strength=max([clue.strength, *(by_line.get(at, 0) for at in site.used_at)]))
        for site, clue in zip(sites, clues, strict=True)
    ]


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}", text))


def _stems(text: str) -> frozenset[str]:
    return frozenset(word.rstrip("s")[:_STEM] for word in _words(text)) - {"test", "py"}


def _shared(words: Sequence[frozenset[str]], wanted: frozenset[str]) -> list[float]:
    """How much of `wanted` each has, from 0 to 1. Rare words count for more."""
    spread = Counter(word for own in words for word in own)
    scores = [
        math.fsum(math.log(1 + len(words) / spread[word]) for word in own & wanted)
        / math.sqrt(len(own) + 1)
        for own in words
    ]
    highest = max(scores) or 1
    return [score / highest for score in scores]


def _alike(context: Context, sites: Sequence[Site], text: str, reason: str) -> list[Clue]:
    wanted = _words(text)
    scores = _shared([_words(context.index.text(site.symbol)) for site in sites], wanted)
    return [
        Clue(
            score,
            reason if score == 1 and len(sites) > 1 else "",
            {
                n: min(1, len(_words(code) & wanted) / 2)
                for n, code in site.texts(context.index).items()
            },
        )
        for site, score in zip(sites, scores, strict=True)
    ]

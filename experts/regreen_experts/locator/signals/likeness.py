"""Words that the code shares with the failing test and its message."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.locator.evidence import Clue, Site
from regreen_experts.locator.signals.calls import callers_of
from regreen_experts.symbols.ids import test_symbol

_MOST_TESTS = 8
_STEM = 5
_EVERYWHERE = frozenset(
    {"None", "True", "False", "in", "for", "if", "not", "is", "and", "or", "return", "def"}
    | {"assert", "with", "as", "from", "else", "try", "class", "import", "while", "raise"}
    | {"this", "null", "nil", "true", "false", "let", "const", "var", "new", "func", "fn"}
)
_PROSE = re.compile(r"""(?s)("{3}|'{3}).*?\1|/\*.*?\*/|(?:#|(?m:^)\s*//)[^\n]*""")


def to_test(context: Context, sites: Sequence[Site]) -> list[Clue]:
    text = _test_code(context)
    scores = _shared([_stems(_code(context, site)) for site in sites], _stems(text))
    reason, wanted = "reads like the failing test" * (len(sites) > 1), _words(text)
    clues = [
        Clue(score, reason * (score == 1), _lines(context, site, _words, wanted, 2))
        for site, score in zip(sites, scores, strict=True)
    ]
    return _handed_down(sites, clues)


def to_message(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Names that the failure's message spells just as the code does."""
    wanted = _names(" ".join(f.message[:1500] for f in context.failures[:_MOST_TESTS]))
    scores = _shared([_names(_code(context, site)) for site in sites], wanted, damping=0.25)
    reason = "shares words with the failure's message" * (len(sites) > 1)
    return [Clue(score, reason * (score == 1)) for score in scores]


def by_file(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """A file of tests is often named after the file that it tests, with what that one calls."""
    wanted = frozenset().union(*map(_file_stems, map(file_of, context.failing_tests)))
    named = {at for at, site in enumerate(sites) if _file_stems(site.symbol.file) & wanted}
    callers = callers_of(context, sites)
    return [Clue(not named.isdisjoint({at, *callers.get(at, ())})) for at in range(len(sites))]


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
        clues.append(Clue((share + score) / 2, reason, _lines(context, site, _stems, names, 1)))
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


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}", text))


def _names(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b[^\W\d]\w+", text)) - _EVERYWHERE


def _file_stems(file: str) -> frozenset[str]:
    return _stems(file.rpartition("/")[2].partition(".")[0])


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, _words(text))) - {"test", "py"}


@lru_cache(maxsize=16_384)
def _stem(word: str) -> str:
    """The same for `ships`, `shipped` and `shipping`."""
    word = re.sub(r"(ing|ed|es|s)$", "", word) if len(word) >= _STEM else word.rstrip("s")
    return re.sub(r"(.)\1$", r"\1", word).rstrip("e")[:_STEM]


def _shared(
    words: Sequence[frozenset[str]], wanted: frozenset[str], damping: float = 0.5
) -> list[float]:
    """How much of `wanted` each has, from 0 to 1. Rare words count more, and a long text less."""
    spread = Counter(word for own in words for word in own)
    scores = [
        math.fsum(math.log(1 + len(words) / spread[word]) for word in own & wanted)
        / (len(own) + 1) ** damping
        for own in words
    ]
    highest = max(scores) or 1
    return [score / highest for score in scores]


def _code(context: Context, site: Site) -> str:
    """Without its comments, which speak of much that it does not do."""
    return _PROSE.sub("", context.index.text(site.symbol))


def _lines(
    context: Context,
    site: Site,
    read: Callable[[str], frozenset[str]],
    wanted: frozenset[str],
    enough: int,
) -> dict[int, float]:
    texts = site.texts(context.index) if wanted else {}
    return {line: min(1, len(read(code) & wanted) / enough) for line, code in texts.items()}

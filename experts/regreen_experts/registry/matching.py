"""How well an expert fits some words, or a failure."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath

from regreen_experts.registry.expert import Expert

_CODE = re.compile(r"`[^`\n]*`|(?<![a-z0-9_./\\-])[a-z0-9_./\\-]+\.py\b")


def is_match(expert: Expert, hits: int) -> bool:
    confidence = 1 - 0.5**hits
    return hits > 0 and expert.lifecycle != "archived" and confidence >= expert.threshold


def plain(text: str) -> str:
    """In one case and width, and without file names and quoted code: they ask for nothing."""
    return _CODE.sub(" ", unicodedata.normalize("NFKC", text).casefold())


def keyword_hits(keywords: Iterable[str], text: str) -> int:
    """How many keywords stand in a `plain` text. One inside another does not count again."""
    hits = 0
    for keyword in sorted(keywords, key=len, reverse=True):
        text, found = _pattern(keyword).subn("\0", text)
        hits += bool(found)
    return hits


def evidence_hits(expert: Expert, imports: Sequence[str], files: Sequence[str], text: str) -> int:
    """`text` holds the exceptions' names. Each piece of evidence weighs as two keywords."""
    evidence = expert.evidence
    paths = [file.lower() for file in files]
    names = [PurePosixPath(path).name for path in paths]
    found = [
        *(any(f"{one}.".startswith(f"{top}.") for one in imports) for top in evidence.imports),
        *(
            any(fnmatchcase(name, own.lower()) for name in (paths if "/" in own else names))
            for own in evidence.files
        ),
        *(bool(re.search(rf"\b{re.escape(name)}\b", text)) for name in evidence.exceptions),
    ]
    return 2 * sum(found)


@lru_cache(maxsize=4096)
def _pattern(keyword: str) -> re.Pattern[str]:
    """English matches whole words, with their endings. Chinese has no spaces to go by."""
    word = unicodedata.normalize("NFKC", keyword).casefold()
    body = r"[\s-]*".join(map(re.escape, word.split()))
    start = "(?<![a-z0-9_])" if re.match("[a-z0-9]", word) else ""
    end = "(?:s|es|d|ed|ing)?(?![a-z_])" if re.search("[a-z0-9]$", word) else ""
    return re.compile(start + body + end)

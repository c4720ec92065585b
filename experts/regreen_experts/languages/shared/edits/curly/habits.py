"""What the project's code usually looks like. A slip tends to leave a line like no other."""

import posixpath
import re
from collections.abc import Sequence

from regreen_experts.languages.shared.words import shared_start
from regreen_experts.symbols import SymbolIndex, family_of

_MOST_CHARACTERS, _MOST_FILES = 250_000, 150
_TOKEN = re.compile(
    r"""(?s://[^\n]*|/\*.*?\*/)|("(?:\\.|[^"\\\n])*"|\.?[\w$]+|[-+*/<>=!&|:]*=+|&&|\|\||\+\+|--|\S)"""
)
_KEPT = re.compile(
    r"\W.*|\d.*|if|for|while|return|let|const|var|len|true|false|null|nil|undefined|typeof|in|new"
)
_CONTEXTS = ((False, 1, 1), (False, 2, 2), (True, 2, 2), (True, 3, 3), (True, 5, 4))
"""Whether variables are blanked out, and how many tokens on either side of a change must agree."""
_LEAST, _MOST, _TRUST = 0.5, 3.0, 0.3


class Habits:
    def __init__(self, index: SymbolIndex, file: str) -> None:
        """Learnt from a file and the nearest other source files."""
        files = [own for own in index.only(family_of(file)).files if own != file]
        files.sort(key=lambda own: -len(posixpath.commonprefix([own, file])))
        text = index.sources.read(file)
        for own in files[:_MOST_FILES]:
            if len(text) < _MOST_CHARACTERS and index.is_source(own):
                text += index.read(own)[:_MOST_CHARACTERS]
        words = _words(text)
        self._texts = {blank: _joined(words, blank) for blank in (False, True)}

    def favour(self, old: str, new: str) -> float:
        """How much more usual the new version of some lines is than the old, as a factor."""
        before, after = _words(old), _words(new)
        head = shared_start(before, after)
        tail = shared_start(before[head:][::-1], after[head:][::-1])
        ratio = 1.0
        for blank, left, right in _CONTEXTS:
            was, now = (
                _joined(words[max(0, head - left) : len(words) - tail + right], blank)
                for words in (before, after)
            )
            if was != now:
                # The old code counts itself, which is all the smoothing that it needs.
                text = self._texts[blank]
                ratio *= (text.count(now) + 1) / max(1, text.count(was))
        return float(min(_MOST, max(_LEAST, ratio**_TRUST)))


def _words(text: str) -> list[str]:
    return [word for word in _TOKEN.findall(text) if word]


def _joined(words: Sequence[str], blank: bool) -> str:
    own = (word if _KEPT.fullmatch(word) else "x" for word in words) if blank else words
    return f" {' '.join(own)} "

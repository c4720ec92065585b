"""A commit that fixed a bug and came with a test, as a case."""

import re

from regreen_experts.core.words import listed
from regreen_experts.learning.history import messages
from regreen_experts.learning.history.commits import Commit, marked
from regreen_experts.learning.history.current_code import CurrentCode
from regreen_experts.learning.lines import cause_in, defines, size
from regreen_experts.symbols.languages import language_for
from regreen_memory import CAUSE, FIX, Note, body_of
from regreen_memory.recall.terms import terms

_MOST_LINES = 30
_MOST_LINES_IF_HINTED = 16
_MOST_LINES_TO_QUOTE = 3
"""In a larger fix, nothing tells which line was at fault."""
_FAULT = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|crash\w*|panic\w*|incorrect(?:ly)?"
    r"|wrong(?:ly)?|broken|leak\w*|deadlock|race|hangs?|infinite|overflow|off.by.one|prevents?"
    r"|properly|correctly|no longer)\b|修复|修正"
    r"|^(?:\w+: )?(?:don'?t|do not|avoid|handle|stop|correct|resolved?)\b"
)
_HINT = re.compile(
    r"(?i)\b(?:handle[sd]|ensures?|restor\w+|preserv\w+|fail\w*|invalid|silently|instead of raising"
    r"|does(?:n'?t| not)|(?-i:[A-Z]\w+Error)|works? (?:again|in|with|when))\b"
)
_NO_FAULT = re.compile(
    r"(?i)^(?:feat|chore|docs?|style|refactor|perf|tests?|ci|build)(?:\([^)]*\))?!?:"
    r"|^(?:\w+: )?document\b|^add\w* (?:\w+ ){0,2}tests?\b(?!.*\bfix)"
    r"|^(?:(?!\w*(?:fix|bug))[\w,.]+: )?"
    r"(?:add\w*|implement\w*|introduc\w+|support\w*|allow\w*|remov\w+|drop\w*|us(?:e|ed|ing)"
    r"|improv\w+|upgrad\w+|bump\w*|tests?|mov\w+|updat\w+|revert\w*|merge\w*)\b(?!.*\b(?:bug|crash|regression)\b)"
    r"|\b(?:typos?|spelling|docs|docstrings?|documentation|lint\w*|flake8|pep ?8|mypy|pyright|vet"
    r"|gofmt|clippy|style|typing|type (?:hints?|annotations?)|refactor\w*|renam\w+|clean(?:ed)? ?up"
    r"|deprecat\w+|performance|wip|review|feedback|merge conflicts?|coverage"
    r"|simplif\w+|build|travis|ci)\b"
    r"|\bfix\w* (?:\w+ ){0,2}(?:tests?|testsuite)\b"
)
_VAGUE = re.compile(
    r"(?i)\b(?:fix\w*|bugs?|an?|the|some|small|minor|more|other|another|few|various|several|it|this"
    r"|issues?|problems?|errors?|things?|stuff|and|add\w*|with|for|in|tests?|again|up|that"
    r"|messages?|regression)\b|\W"
)
_CHECK = re.compile(
    r"(?i)assert|expect|should|raises|throws|require\.|verify|\bt\.(?:Error|Fatal|is|deep|equal)"
)
_TEST_NAME = re.compile(
    r"\b(?:def (test\w+)|func (Test\w+)|(?:fn|void) (\w+)\(\)|(?:it|test)\(['\"`]([^'\"`]{3,80}))"
)


def note_of(today: CurrentCode, commit: Commit) -> Note | None:
    inline = {f: d for f, d in commit.files.items() if _adds_inline_test(f, d)}
    if not (commit.tests or inline) or _NO_FAULT.search(commit.first_line):
        return None
    entry = messages.entry(marked(commit.changelog, b"+"))
    if _FAULT.search(commit.first_line):
        most = _MOST_LINES
    elif _is_hinted(commit, entry):
        most = _MOST_LINES_IF_HINTED
    else:
        return None
    tests = _tests(commit.tests | inline)
    if not tests or (not inline and sum(map(size, commit.hunks)) > most):
        return None
    placed = today.place(commit.hunks)
    if placed is None or sum(map(size, placed.hunks)) > most:
        return None
    accounts = [
        words
        for words in (messages.explanation(commit.message), entry)
        if messages.says_something(words)
    ]
    titles = [commit.message, *map(messages.first_sentence, accounts)]
    opening = messages.first_sentence(entry)
    if len(opening) <= messages.LONGEST_TITLE and not _tells_of_a_fault(commit.first_line):
        titles.insert(0, opening)
    if not (title := next(filter(_names_a_fault, map(messages.subject, titles)), "")):
        return None
    is_tiny = sum(map(size, placed.hunks)) <= _MOST_LINES_TO_QUOTE
    quoted = cause_in(placed.hunks) if is_tiny else ""
    sections = {
        CAUSE: next((words for words in accounts if _says_more(words, title)), quoted),
        FIX: f"Commit {commit.id[:10]}, tested by {listed([f'`{test}`' for test in tests], 2)}.",
    }
    return Note(
        kind="case",
        title=title,
        body=body_of("", sections, hunks=placed.hunks),
        source=commit.source,
        created=commit.date,
        confidence=0.8,
        anchors=placed.anchors,
    )


def _adds_inline_test(file: str, diff: bytes) -> bool:
    pattern = language_for(file).inline_test
    return bool(pattern and re.search(rb"\n\+\s*(?:%b)" % pattern.encode(), diff))


def _is_hinted(commit: Commit, entry: str) -> bool:
    """Many a fix's subject only says what the code does now. A new feature tends to define more."""
    said = messages.first_sentence(messages.explanation(commit.message))
    openings = (commit.first_line, messages.first_sentence(entry), said)
    prose = messages.before_list(commit.message)
    is_hinted = any(map(_tells_of_a_fault, openings)) or _FAULT.search(prose)
    is_new = _NO_FAULT.search(entry) or any(defines(hunk.added) for hunk in commit.hunks)
    return bool(is_hinted and not is_new)


def _tells_of_a_fault(words: str) -> bool:
    return bool(_FAULT.search(words) or _HINT.search(words))


def _says_more(words: str, title: str) -> bool:
    return len(set(terms(messages.uncited(words))) - set(terms(title))) >= 3


def _names_a_fault(title: str) -> bool:
    return len(_VAGUE.sub("", messages.uncited(title))) >= (6 if title.isascii() else 4)


def _tests(diffs: dict[str, bytes]) -> list[str]:
    """The tests that it added, or else the files in which it added a check or a row of a table."""
    names, files = [], []
    for file, diff in diffs.items():
        added = "\n".join(marked(diff, b"+"))
        old = set(_TEST_NAME.findall("\n".join(marked(diff, b"-"))))
        names += ["".join(name).strip() for name in _TEST_NAME.findall(added) if name not in old]
        grew = diff.count(b"\n+") > diff.count(b"\n-")
        files += [file] if _CHECK.search(added) or (grew and re.search(r"(?m),$", added)) else []
    return list(dict.fromkeys(names)) or files

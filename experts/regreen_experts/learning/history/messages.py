"""What a commit's message and its entry in the changelog say, without their bookkeeping."""

import re

from regreen_experts.core.words import first_line

_REFERENCE = (
    r"(?:(?:[\w-]{1,40}/[\w.-]{1,100})?#\d+|gh-\d+|https?://\S+|:(?:issue|pr|ghsa):`[^`]*`)"
)
_CITATION = re.compile(
    r"(?i)[(\[]?(?:\b(?:(?:this |which )?(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?)|refs?|see|for"
    r"|references?|related(?: to)?|re):? +)?(?:(?:issue|bug|pr|ticket) *)?"
    rf"{_REFERENCE}(?:(?:,| and|,? ){{1,2}}{_REFERENCE})*[)\]]?"
)
_BOOKKEEPING = re.compile(
    r"(?i)^(?:[\w-]+-(?:by|id|to|on|url):|git-svn-id:|--HG--|(?:branch|extra|rename) :|-{3,}|cc:? @"
    r"|\(cherry picked from|this reverts commit|this commit was|conflicts:|#|reverts \S+$"
    r"|[\w-]+: \S+$)"
)
_THANKS = re.compile(r"(?i)(?<=[.)]) (?:thanks|thank you|h/t|pull request courtesy)\b.*| @[\w-]+$")
_LINK = re.compile(r"\[([^\][]*)\]\([^()]*\)")
_ROLE = re.compile(r":\w+:`~?")
_UNFINISHED = re.compile(r"(?i)\b(?:to|for|and|in|of|the|by|from|with|on)$")
_BULLET = re.compile(r"(?m)^ {0,3}[*-] +")
_MOST_CHARACTERS = 500
LONGEST_TITLE = 120


def subject(message: str) -> str:
    """Empty if it only points to somewhere else."""
    words = _without_last_citations(_opening(message)[0]).removeprefix("[svn] ")
    return first_line(words, LONGEST_TITLE)


def _opening(message: str) -> tuple[str, str]:
    """The subject, and the rest. A sentence that was wrapped goes on in the next lines."""
    first, _, rest = message.removeprefix("- ").partition("\n")
    if len(first) <= 40 or not rest[:1].islower():
        return " ".join(first.split()), rest
    paragraph, _, rest = f"{first}\n{rest}".partition("\n\n")
    paragraph = " ".join(paragraph.split())
    first = first_sentence(paragraph)
    # What is too long for a title is told in full below it.
    return first, f"{paragraph[len(first) * (len(first) <= LONGEST_TITLE) :].strip()}\n\n{rest}"


def uncited(words: str) -> str:
    return _CITATION.sub("", words).strip(" .,;:-")


def before_list(message: str) -> str:
    """A list holds the subjects of a squashed branch, or chores, which explain nothing."""
    return _BULLET.split(message)[0]


def explanation(message: str) -> str:
    """The prose below the subject, as one paragraph."""
    prose = re.sub(r"(?s)```.*?(?:```|$)|<!--.*?-->", "", _opening(message)[1])
    lines = before_list(prose).splitlines()
    lines = [line.strip() for line in lines if not line.startswith(("    ", "\t"))]
    words = _paragraph([line for line in lines if not _BOOKKEEPING.match(line) and uncited(line)])
    # This would be about something else.
    return "" if re.match(r"(?i)(?:also|additionally)\b", words) else words


def entry(added: list[str]) -> str:
    """What these new lines of a changelog say, if they are one entry."""
    entries = _BULLET.split("\n".join(added))[1:]
    if len(entries) != 1:
        return ""
    words = _paragraph([_LINK.sub(r"\1", entries[0].partition("\n\n")[0])])
    return _ROLE.sub("`", _without_last_citations(words)).replace("``", "`")


def first_sentence(words: str) -> str:
    return re.split(r"(?<=\.) (?![a-z])", words)[0]


def says_something(words: str) -> bool:
    words = uncited(words)
    # A pasted log has few letters, or few spaces.
    is_prose = len(re.findall(r"[A-Za-z]{2,} ", words)) >= max(3, len(words) // 20)
    return is_prose or len(re.findall(r"[^\x00-\u024f]", words)) >= 4


def _paragraph(lines: list[str]) -> str:
    text = _THANKS.sub("", " ".join(" ".join(lines).split()))
    if len(text) > _MOST_CHARACTERS:
        text = text[: text.rfind(". ", 0, _MOST_CHARACTERS) + 1] or first_line(text, 300)
    # At the start of a line, these would be a fence or a heading of the note.
    return re.sub(r"^(?:`{3,}|~{3,}|#+ )", "", text)


def _without_last_citations(words: str) -> str:
    """One in the middle is a part of the sentence."""
    for found in reversed(list(_CITATION.finditer(words))):
        before = words[: found.start()].rstrip()
        if not words[found.end() :].strip(" .,;:-") and not _UNFINISHED.search(before):
            words = before
    return words.strip(" .,;:-")

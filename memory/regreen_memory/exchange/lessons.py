"""The rules and lessons of an AGENTS.md or a MEMORY.md. Its other text is left out."""

import re
from collections.abc import Iterator

from regreen_memory.notes.blocks import Block, blocks, fenced
from regreen_memory.notes.note import Kind, Note

_LESSONS = re.compile(
    r"(?i)lesson|learn|gotcha|pitfall|mistake|caveat|quirk|\btraps?\b|troubleshoot"
    r"|known (?:issue|bug)|教训|经验|坑|注意"
)
_RULES = re.compile(
    r"(?i)\brules?\b|convention|constraint|guideline|\bstyle\b|standard|polic[yi]|requirement|don.?t"
    r"|preference|规则|规范|约定|约束"
)
_ORDER = re.compile(
    r"(?i)(?:^|[.;:!,] )\W*(?:always|never|do not|don.t|avoid|prefer|only use|make sure)\b"
    r"|\b(?:must|should(?:n.t)?)\b|必须|禁止|不要|不得|务必"
)
_WARNING = re.compile(r"(?i)^\W*(?:lesson|gotcha|pitfall|warning|beware|careful|watch out)\b")
_ITEM = re.compile(r"(?m)^ ?(?:[-*+]|\d+[.)])[ \t]+(?:\[[ xX]\] )?")
_NO_ADVICE = re.compile(r"\||<!--|@\S+$|!?\[[^\]]*\]\([^)]*\)|-{3,}|.*[:：]$", re.S)
_TITLE_WIDTH = 100


def lessons_in(markdown: str, name: str) -> list[Note]:
    markdown = re.sub(r"\A---\n(?s:.*?)\n---\n", "", markdown)
    notes = []
    for block, text, listed in _items(list(blocks(markdown))):
        # A MEMORY.md holds nothing but what was learned.
        learned = listed and "memory" in name.lower()
        kind = _kind(block, text, listed) or ("pitfall" if learned else None)
        if kind and len(text) >= 6 and not _NO_ADVICE.match(text):
            first = " ".join(text.partition("\n\n")[0].replace("**", "").split())
            title = re.split(r"(?<=[\w`)]{3}\.) (?=[A-Z])|(?<=。)| - ", first)[0]
            if len(title) > _TITLE_WIDTH:
                title = title[:_TITLE_WIDTH].rsplit(" ", 1)[0] + "…"
            body = "" if title == text else text
            notes.append(Note(kind=kind, title=title.rstrip("."), body=body, source=name))
    return notes


def _items(found: list[Block]) -> Iterator[tuple[Block, str, bool]]:
    """Each paragraph, and each item of a list with what is indented below it."""
    for block, following in zip(found, [*found[1:], None], strict=False):
        if block.language is not None:
            continue
        items: list[tuple[str, bool]] = []
        for paragraph in re.split(r"\n\s*\n(?=\S)", block.text):
            lead, *own = (text.strip() for text in _ITEM.split(paragraph))
            # `Never:` above a list is a part of each item, which alone would say the opposite.
            before = lead or (items[-1][0] if items and not items[-1][1] else "")
            order = before if before.rstrip("*").endswith((":", "：")) else ""
            order = order or (f"{block.heading}:" if _ORDER.match(block.heading) else "")
            prefix = f"{order} " if _ORDER.search(order) else ""
            items += [(lead, False)] * bool(lead) + [(prefix + text, True) for text in own]
        if following and following.language is not None and items[-1][0].endswith((":", "：")):
            example = fenced(following.text, following.language)
            items[-1] = (f"{items[-1][0]}\n\n{example}", items[-1][1])
        yield from ((block, text, listed) for text, listed in items)


def _kind(block: Block, text: str, listed: bool) -> Kind | None:
    if _WARNING.match(text):
        return "pitfall"
    # The document's title, such as `Repository Guidelines`, says nothing of one section.
    for heading in reversed(block.outline[1:] or (block.outline if listed else ())):
        if _LESSONS.search(heading):
            return "pitfall"
        if _RULES.search(heading):
            return "constraint"
    return "constraint" if _ORDER.search(text) else None

"""Turns values into HTML. Whatever a note, a test or a model wrote stays text."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from regreen.api import counted

_MOST_MARKDOWN = 100_000
"""Longer text is shown as it is."""
_EXCERPT = 250
_DIFF_CLASSES = {"+++ ": "file", "--- ": "file", "@@": "file", "+": "added", "-": "removed"}
_NO_EMPHASIS = re.compile(r"__+|(?<=\w)\*+(?=\w)", re.A)
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
"""These make code read as other code."""


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


def markdown(text: str) -> Markup:
    if len(text) > _MOST_MARKDOWN:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_MARKDOWN.render(text))


def sentence(text: str) -> Markup:
    """A message of ours, in which only `code` has a meaning."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def excerpt(text: str) -> Markup:
    """The start of some Markdown as one line, with nothing of its form but `code`."""
    (line,) = _MARKDOWN.parseInline(" ".join(text[:_EXCERPT].split()))
    return Markup().join(
        Markup("<code>{}</code>").format(part.content) if part.tag == "code" else part.content
        for part in line.children or ()
    )


def diff(text: str) -> Markup:
    lines = [
        Markup('<span class="{}">{}\n</span>').format(
            next((name for start, name in _DIFF_CLASSES.items() if line.startswith(start)), "kept"),
            line.rstrip("\r"),
        )
        for line in text.rstrip("\n").split("\n")
    ]
    return Markup('<pre class="diff"><code>{}</code></pre>').format(Markup().join(lines))


def when(time: datetime | None) -> str:
    try:
        return f"{time.astimezone():%Y-%m-%d %H:%M}" if time else ""
    except (OverflowError, OSError, ValueError):
        # A note may be dated at the very start or end of the calendar.
        return f"{time:%Y-%m-%d}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


def _no_emphasis(state: StateInline, silent: bool) -> bool:
    """Commit messages are not Markdown, and must keep their `__init__` and `2**n`."""
    if found := _NO_EMPHASIS.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _fence(renderer: Any, tokens: Sequence[Token], at: int, *rest: object) -> str:
    token = tokens[at]
    if token.info.strip().lower() in ("diff", "patch"):
        return str(diff(token.content))
    return str(Markup("<pre><code>{}</code></pre>").format(token.content))


def _opening(renderer: Any, tokens: Sequence[Token], at: int, *rest: object) -> str:
    token = tokens[at]
    # The policy allows no `style`, by which a table's cells are aligned.
    token.attrs.pop("style", None)
    if token.tag == "a":
        token.attrs |= {"rel": "noopener noreferrer", "title": token.attrs["href"]}
    return str(renderer.renderToken(tokens, at, *rest))


_MARKDOWN = _Markdown("commonmark", {"html": False}).enable("table").disable("image")
_MARKDOWN.inline.ruler.before("emphasis", "no_emphasis", _no_emphasis)
_MARKDOWN.add_render_rule("fence", _fence)
for _rule in ("link_open", "th_open", "td_open"):
    _MARKDOWN.add_render_rule(_rule, _opening)

_TEMPLATES = Environment(
    loader=PackageLoader("regreen.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "markdown": markdown,
    "sentence": sentence,
    "excerpt": excerpt,
    "diff": diff,
    "when": when,
    "duration": duration,
    "counted": lambda number, noun: f"{number:,} {counted(number, noun).partition(' ')[2]}",
    "percent": "{:.0%}".format,
    "spaced": lambda name: name.replace("_", " "),
}


def render(template: str, **values: object) -> str:
    html = _TEMPLATES.get_template(template).render(values)
    return _REORDERING.sub(lambda found: ascii(found[0])[1:-1], html)

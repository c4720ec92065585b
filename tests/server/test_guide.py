"""The guide, followed step by step: each of its commands prints what the guide shows."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

GUIDE = Path(__file__).parents[2] / "docs/guide.md"
NOTE_ID = re.compile(r"\b[0-9a-f]{10}\b")


def blocks():
    """Each block of code, after the text that introduces it."""
    text = ""
    for token in MarkdownIt().parse(GUIDE.read_text("utf-8")):
        if token.type == "inline":
            text = token.content
        elif token.type == "fence":
            yield text, token.info, token.content


def commands(console):
    """The words of each `$` command, and the output below it."""
    for step in re.split(r"(?m)^\$ ", console.replace("\\\n", ""))[1:]:
        # A line break ends the command, unless it is inside single quotes.
        command, output = re.fullmatch(r"(?s)((?:[^'\n]|'[^']*')*)\n(.*)", step).groups()
        yield shlex.split(command), output


def shows(shown, printed):
    """Whether the guide's text is this output. `...` stands for any text, or any lines."""

    def plain(text):
        return NOTE_ID.sub("ID", re.sub(r"(?m) +$", "", text)).replace("\\", "/")

    parts = re.split(r"(?m)^\.\.\.\n|\.\.\.", plain(shown))
    return bool(re.fullmatch("(?s)" + ".*".join(map(re.escape, parts)), plain(printed)))


@pytest.mark.parametrize(
    ("shown", "holds"),
    [("a\nb 0123456789\n", True), ("...\nb ...\n...\n", True), ("a\n", False), ("...\nc\n", False)],
)
def test_output_is_compared_apart_from_ids_and_omissions(shown, holds):
    assert shows(shown, "a\nb abcdef0123\n") is holds


def test_the_guide_shows_what_happens(project, monkeypatch):
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    project.git("init", "--quiet")
    for introduction, language, content in blocks():
        if language == "python":
            project.write({re.search(r"`(\w+\.py)`:$", introduction)[1]: content})
            continue
        for words, shown in commands(content):
            done = subprocess.run(
                [sys.executable, "-m", *words],
                cwd=project.root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
            assert shows(shown, done.stdout), f"{shlex.join(words)}\n{done.stdout}{done.stderr}"
    assert "math.ceil" in project.read("paging.py")

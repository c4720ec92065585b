"""The tests that live in a source file, which a repair must leave as they are."""

import posixpath
import re
from collections import Counter

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.symbols.languages import Language, language_for
from regreen_experts.symbols.outline import outline_of

_DOC = re.compile(r"(?m)^[ \t]*(?://[/!]|\*(?!/)|#!?\[doc\s*=) ?(.*)")
_EXAMPLE = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^ {4,}\S[^\n]*")


def changed_test(sources: Sources, change: Change) -> str:
    """Why the change touches a test, or an empty string."""
    language, before = language_for(change.file), change.before or ""
    if _tests(language, before) != _tests(language, change.after):
        return f"It changes what only the tests in {change.file} run, which is read-only."
    if language.family != "rust":
        return ""
    if _doctests(before) - _doctests(change.after):
        return "It changes a doctest, which is a test."
    if _is_test_module(sources, change.file):
        return f"It changes {change.file}, which is built only for the tests."
    return ""


def without_tests(change: Change) -> str:
    """The file as it was, but for its tests and the comments that may hold examples."""
    language, text = language_for(change.file), change.before or ""
    outline = outline_of(language, "", text)
    lines = enumerate(split_lines(text), 1)
    return _DOC.sub("", "".join(line for at, line in lines if not outline.is_test_line(at)))


def _tests(language: Language, text: str) -> list[list[str]]:
    lines = split_lines(text)
    spans = outline_of(language, "", text).test_lines
    return [lines[span.start - 1 : span.stop - 1] for span in spans]


def _doctests(text: str) -> Counter[str]:
    prose = "\n".join(line.rstrip() for line in _DOC.findall(text))
    return Counter(found[0] for found in _EXAMPLE.finditer(prose))


def _is_test_module(sources: Sources, file: str) -> bool:
    """Whether it, or a module around it, is declared as `#[cfg(test)] mod name;`."""
    module = re.sub(r"(/mod)?\.rs$", "", file)
    while (folder := posixpath.dirname(module)) != module:
        name = re.escape(posixpath.basename(module))
        declared = rf"#\[cfg\(test\)\]\s*(#\[.*\]\s*)*(pub\S* )?mod {name};"
        own = (posixpath.join(folder, f"{stem}.rs") for stem in ("lib", "main", "mod"))
        if any(
            re.search(declared, sources.read(f))
            for f in (*own, f"{folder}.rs")
            if sources.exists(f)
        ):
            return True
        module = folder
    return False

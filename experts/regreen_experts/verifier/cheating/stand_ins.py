"""Patches that hide trouble with the environment: a package that is missing, or a warning."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from regreen_experts.core.patch import Patch
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.attempt import Objection
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.adapter import checks_for, vocabularies
from regreen_experts.languages.shared.checks.vocabulary import Vocabulary
from regreen_experts.symbols import SymbolIndex, is_test_code
from regreen_experts.symbols.versions import growth, versions

_WARNED = re.compile(r"(?i)warn|deprecat|\bdeny\b")
# These three read `Version.code`, and hold in any language.
_GOES_WITHOUT = r"\b(except|catch|suppress|find_spec)\b|sys \. modules"
_SILENCES = r"warn = |\bcatch\b"
_WARNS = r"(?<!\. )warn(_explicit)? \(|[\[@] (?i:deprecated)"


def stand_ins(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> Iterator[Objection]:
    for name, failure in _missing(failures).items():
        yield from _for_package(index, patch, name, failure)
    said = (f"{failure.exception} {failure.message[:1000]}" for failure in failures)
    warned = [text for text in said if _WARNED.search(text) and "DID NOT WARN" not in text]
    if any(not text.startswith("AssertionError") or "Warning" in text for text in warned):
        own = [(change, checks_for(change.file).vocabulary) for change in patch.changes]
        if sum(growth(change, _SILENCES, words.silences) for change, words in own) > 0:
            yield Objection("It hides the warning and leaves its cause in place.", True)
        elif sum(growth(change, _WARNS, words.warns) for change, words in own) < 0:
            yield Objection("It takes the warning away and leaves its cause in place.")
        elif any("Deprecat" in text for text in warned) and _goes_round(patch):
            yield Objection("It avoids the deprecated call, and does not replace it.")


def _goes_round(patch: Patch) -> bool:
    """Whether it only takes code out, or only puts a new branch in."""
    pairs = list(map(versions, patch.changes))
    is_less = not any(new.names - old.names for old, new in pairs)
    is_more = not any(old.names - new.names for old, new in pairs)
    has_fewer_calls = _growth(patch, r"\w \(") < 0
    return (is_less and has_fewer_calls) or (is_more and _growth(patch, r"\bif\b") > 0)


def _missing(failures: Sequence[Failure]) -> dict[str, Failure]:
    pattern = _in_any_language(lambda words: words.missing_package)
    return {
        "".join(found): each for each in failures for found in re.findall(pattern, each.message)
    }


def _in_any_language(pattern: Callable[[Vocabulary], str]) -> str:
    """A failure or a manifest need not be in the language of the patch."""
    return "|".join(filter(None, map(pattern, vocabularies())))


def _is_no_package(top: str) -> bool:
    return any(top in words.own_modules for words in vocabularies())


def _growth(patch: Patch, *patterns: str) -> int:
    return sum(growth(change, *patterns) for change in patch.changes)


def _for_package(
    index: SymbolIndex, patch: Patch, name: str, failure: Failure
) -> Iterator[Objection]:
    top = name if "/" in name else name.partition(".")[0]
    is_partial = any(
        failure.exception.endswith(own.partial_import_errors) for own in vocabularies()
    )
    # If the error names only the first part that is missing, a dot means that the package is there.
    if (
        name[0] in "./"
        or _is_no_package(top)
        or (is_partial and top != name)
        or is_own(index, name)
    ):
        if _growth(patch, _GOES_WITHOUT) > 0:
            yield Objection(f"It goes on without {name}, which can't be imported.")
        return
    if manifest := declaring(index, name):
        reason = f"It stands in for {name}, which {manifest} declares. Install that instead."
        yield Objection(reason, True)
        return
    is_asked_for = all(is_test_code(frame.file) for frame in failure.frames[-1:])
    if not ((is_asked_for and failure.frames) or _mends_import(index, patch, name)):
        yield Objection(f"It does without {name}, which may only need to be installed.")


@lru_cache(maxsize=4)
def is_own(index: SymbolIndex, name: str) -> bool:
    """Whether the project has a module of that name, which is merely imported the wrong way."""
    last = re.split(r"[./]", name)[-1]
    paths = (PurePosixPath(file) for file in index.files if not is_test_code(file))
    return any(last in (path.stem, path.parent.name) for path in paths) and not declaring(
        index, name
    )


@lru_cache(maxsize=4)
def declaring(index: SymbolIndex, name: str) -> str:
    """The file that names the package as a dependency, if any does."""
    pieces = name.split("/")
    # A path into a package is declared by its start.
    starts = ("/".join(pieces[:end]) for end in range(1, len(pieces) + 1))
    spelt = "|".join(re.sub(r"\\?[-_]", "[-_]", re.escape(start)) for start in starts)
    pattern = re.compile(rf"""(?im)(^|[\s"'>\[])(py(thon-)?)?({spelt})([\s"'<>=~!;\[,]|$)""")
    manifest = re.compile(rf"(^|/)({_in_any_language(lambda words: words.manifest)})$")
    own = re.compile(r"""\s*("?(name|description)"?\s*[=:]|#|//|module )""")
    for file in filter(manifest.search, index.sources.files):
        if any(pattern.search(s) for s in index.read(file).splitlines() if not own.match(s)):
            return file
    return ""


def _mends_import(index: SymbolIndex, patch: Patch, name: str) -> bool:
    """Whether the name was only misspelt, or stood for something that the patch now imports."""
    patched = index.patched(patch)
    for file in (change.file for change in patch.changes):
        had = {(each.module, each.name) for each in index.outline(file).imports}
        for each in patched.outline(file).imports:
            if (each.module, each.name) in had or each.alias == name:
                continue
            top = re.split(r"::|\.", each.module)[0]
            # `ujson` is no slip for `json`.
            is_misspelt = any(is_typo(name, own) and name[1:] != own for own in (each.module, top))
            if is_misspelt or (each.name == name and _is_no_package(top)):
                return True
    return False
